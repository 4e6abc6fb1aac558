"""Calls to an OpenAI-compatible chat API: capped, bounded, and with the key kept to its host."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests

from l2q_crawl.backends.access import SECRET_NAME, Key
from l2q_crawl.backends.redaction import Redactor
from l2q_crawl.backends.urls import is_web_url
from l2q_crawl.errors import ConfigError, L2QError
from l2q_crawl.urls.addresses import is_public
from l2q_crawl.urls.hosts import resolve
from l2q_crawl.version import VERSION

KEY = Key("L2Q_LLM_KEY", required=False)
_PATH = "/chat/completions"
_MOST_TOKENS, _MOST_BYTES = 1024, 500_000  # of a reply
_CONNECTING, _PATIENCE, _LONGEST_WAIT = 10, 180, 60  # seconds
_FIXED = frozenset("model messages stream n tools functions web_search_options".split())
_BUSY = (429, 502, 503, 504, 529)
_ADVICE = {
    401: f"check the key in {KEY.variable}",
    402: "check the account's credit",
    404: "check L2Q_LLM_MODEL and the address, which usually ends in /v1",
    405: "check the address, which usually ends in /v1",
}


class CallFailed(L2QError):
    """One call gave nothing, perhaps because of its text. The next may succeed."""


class Unavailable(CallFailed):
    """No further call would succeed, or the cap allows none."""


class _Busy(Unavailable):
    wait = 0.0  # seconds that the server asked for


class ChatClient:
    """Raises `ConfigError` for an address, key or option that cannot be used.

    `options` are further fields of each request. One that is None is left out.
    """

    def __init__(
        self,
        url: str,
        model: str,
        options: Mapping[str, Any],
        max_calls: int,
        retries: int = 0,
        retry_delay: float = 0,
    ) -> None:
        self.url, self.model, self.options = _endpoint(url), model, options
        if fixed := sorted(_FIXED & options.keys()):
            raise ConfigError(f"L2Q_LLM_OPTIONS cannot set {fixed[0]!r}")
        if any(SECRET_NAME.fullmatch(name) and not name.endswith("_tokens") for name in options):
            raise ConfigError(f"L2Q_LLM_OPTIONS holds a secret; put it in {KEY.variable}")
        self.max_calls, self.calls, self.tokens = max_calls, 0, 0
        self._retries, self._retry_delay = retries, retry_delay
        self._key = KEY.read()
        self._redactor = Redactor([self._key])
        self._limit = (
            "max_completion_tokens" if "max_completion_tokens" in options else "max_tokens"
        )
        self._sampling = {"temperature": 0}

    def complete(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any]) -> str:
        """The text of the reply, which is asked to follow the JSON schema. Raises `CallFailed`."""
        shape = {"name": "answers", "strict": True, "schema": schema}
        failures = 0
        while True:
            body = {
                "model": self.model,
                "messages": messages,
                "response_format": {"type": "json_schema", "json_schema": shape},
                self._limit: _MOST_TOKENS,
                **self._sampling,
                **self.options,
            }
            try:
                if (
                    text := self._call({k: v for k, v in body.items() if v is not None})
                ) is not None:
                    return text
            except _Busy as error:
                is_spent = failures >= self._retries or self.calls >= self.max_calls
                if is_spent or error.wait > _LONGEST_WAIT:
                    raise
                time.sleep(min(max(error.wait, self._retry_delay * 2**failures), _LONGEST_WAIT))
                failures += 1

    def _call(self, body: Mapping[str, Any]) -> str | None:
        """None if it is to be made again, without a default that the server has refused."""
        if self.calls >= self.max_calls:
            raise Unavailable(f"L2Q_LLM_MAX_CALLS={self.max_calls} allows no further call")
        self.calls += 1
        status, wait, data = self._post(body)
        reply = _parsed(self._redactor.content(data))
        if status == 200:
            match reply:
                case {"usage": {"total_tokens": int(tokens)}}:
                    self.tokens += tokens
            match reply:
                case {"choices": [{"message": {"content": [*parts]}}, *_]}:
                    return "".join(str(p.get("text", "")) for p in parts if isinstance(p, dict))
                case {"choices": [{"message": dict(message)}, *_]}:
                    return str(message.get("content") or "")
            raise CallFailed(f"its reply is no chat completion{self._cause(data)}")
        # OpenAI's reasoning models refuse two fields that all other servers need.
        match reply:
            case {"error": {"param": "max_tokens"}} if self._limit == "max_tokens":
                self._limit = "max_completion_tokens"
                return None
            case {"error": {"param": "temperature"}} if self._sampling:
                self._sampling = {}
                return None
        # A refusal may repeat a part of the key.
        failure = f"it answered HTTP {status}{'' if status == 401 else self._cause(data)}"
        if 300 <= status < 400:
            raise Unavailable(f"it redirects (HTTP {status}); give its final address")
        if status in _ADVICE or (status == 429 and b"insufficient_quota" in data):
            raise Unavailable(f"{failure}; {_ADVICE.get(status, _ADVICE[402])}")
        if status in _BUSY:
            busy = _Busy(failure)
            busy.wait = int(wait[:9]) if wait.isdecimal() else 0
            raise busy
        raise CallFailed(failure)

    def _post(self, body: Mapping[str, Any]) -> tuple[int, str, bytes]:
        """The reply's status, `Retry-After` and body."""
        deadline, data = time.monotonic() + _PATIENCE, b""
        if _is_exposed(self.url):  # a name's addresses may change
            raise Unavailable("its name now leads to a public address; use https")
        try:
            with requests.Session() as session:
                session.trust_env = self.url.startswith("https:")  # a proxy could read plain HTTP
                response = session.post(
                    self.url,
                    json=body,
                    headers={"User-Agent": f"l2q-crawl/{VERSION}"},
                    auth=self._sign,  # which also keeps a login in ~/.netrc out
                    timeout=(_CONNECTING, _PATIENCE),
                    verify=os.environ.get("SSL_CERT_FILE") or True,
                    allow_redirects=False,
                    stream=True,
                )
                with response:
                    for chunk in response.iter_content(4096):
                        data += chunk
                        if len(data) > _MOST_BYTES or time.monotonic() > deadline:
                            raise CallFailed("its reply is too long or too slow")
        except requests.exceptions.SSLError:
            raise Unavailable(
                "TLS failed; to trust an authority of your own, name its file in SSL_CERT_FILE"
            ) from None
        except requests.ConnectionError:
            raise _Busy("it cannot be reached") from None
        except (OSError, ValueError) as error:
            raise CallFailed(f"it gave no answer ({type(error).__name__})") from None
        return response.status_code, response.headers.get("Retry-After", ""), data

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _cause(self, data: bytes) -> str:
        """The server's own words, on one short line."""
        match _parsed(data):
            case (
                {"error": {"message": said} | str(said)}
                | [{"error": {"message": said}}]
                | {"message": said}
                | {"detail": said}
            ):
                printable = (c if c.isprintable() else " " for c in self._redactor.text(str(said)))
                return f" ({''.join(printable)[:200]})"
        return ""


def _endpoint(url: str) -> str:
    """No error repeats the address, which may hold a secret."""
    if not is_web_url(url) or "\\" in url:
        raise ConfigError("the language model needs an address such as http://localhost:8080/v1")
    parts = urlsplit(url)
    if "@" in parts.netloc or any(SECRET_NAME.fullmatch(n) for n, _ in parse_qsl(parts.query)):
        raise ConfigError(f"the language model's address holds a secret; put it in {KEY.variable}")
    if _is_exposed(url):
        raise ConfigError(f"the language model's host {parts.hostname} is public, so use https")
    path = parts.path.rstrip("/").removesuffix(_PATH) + _PATH
    return parts._replace(path=path, fragment="").geturl()


def _is_exposed(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "http" and any(map(is_public, resolve(parts.hostname or "")))


def _parsed(data: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(data)
    return None
