"""A subprocess that parses files, so that a parser's hang or crash cannot stop the crawl."""

import faulthandler
import json
import pickle
import sys
from contextlib import suppress
from itertools import starmap
from time import monotonic
from typing import Any

from l2q_crawl.subprocesses import parent_pipes, start_module, stop
from l2q_crawl.text.documents import Document, Link, Paragraph
from l2q_crawl.text.limits import Refusal, Unreadable
from l2q_crawl.text.readers.formats import Format
from l2q_crawl.text.readers.parts import Part
from l2q_crawl.text.readers.reading import ParsedFile, read_parts
from l2q_crawl.text.structure import structure_of, with_structure


class ReaderProcess:
    """A subprocess that parses one file at a time, within limits of time and memory."""

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds = seconds
        self._process = start_module(__name__, str(seconds), str(memory))

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def read(self, body: bytes, content_type: str, url: str) -> ParsedFile:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None and replies is not None
        started = monotonic()
        with suppress(OSError):  # it has died, and so will give no reply
            pickle.dump((body, content_type, url), requests)
            requests.flush()
        line = replies.readline()
        if not line.endswith(b"\n"):
            self.stop()
            if monotonic() - started >= self._seconds:
                raise Unreadable(Refusal.TOO_SLOW, f"reading it takes over {self._seconds:g} s")
            raise Unreadable(Refusal.UNREADABLE, "its parser crashed, or ran out of memory")
        # JSON, because a process that has parsed an untrusted file is not to be unpickled from.
        reply = json.loads(line)
        if "refusal" in reply:
            raise Unreadable(Refusal(reply["refusal"]), reply["message"])
        parts = [Part(_document(*page), details, key) for page, details, key in reply["parts"]]
        return ParsedFile(Format(reply["format"]), parts)

    def kill(self) -> None:
        """End the process. Another thread may be waiting for its reply."""
        self._process.kill()

    def stop(self) -> None:
        stop(self._process)


def _serve(seconds: float, memory: int) -> None:
    requests, replies = parent_pipes()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    while requests.peek(1):
        # This watchdog ends the process even inside native code, and even if the crawl was killed.
        faulthandler.dump_traceback_later(seconds, exit=True)
        reply = json.dumps(_reply(*pickle.load(requests)))
        faulthandler.cancel_dump_traceback_later()
        replies.write(f"{reply}\n".encode())
        replies.flush()


def _reply(body: bytes, content_type: str, url: str) -> dict[str, object]:
    try:
        kind, parts = read_parts(body, content_type, url)
    except Unreadable as error:
        return {"refusal": error.reason, "message": str(error)}
    except ImportError as error:
        return {"refusal": Refusal.UNREADABLE, "message": f"its parser is missing: {error}"}
    return {"format": kind, "parts": [(_plain(page), *rest) for page, *rest in parts]}


def _plain(page: Document) -> tuple[object, ...]:
    texts = [(p.text, p.heading) for p in page.paragraphs]
    return page.title, texts, page.links, structure_of(page)


def _document(title: str, texts: list[Any], links: list[Any], structure: Any) -> Document:
    page = Document(title, tuple(starmap(Paragraph, texts)), tuple(starmap(Link, links)))
    return with_structure(page, structure)


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
