"""The API page, made from the OpenAPI description alone, so that every route is on it."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from l2q_crawl.web.views.schemas import Schema, Schemas, Term, is_file

_JSON = "application/json"


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: Sequence[Term]
    text: str
    notes: Sequence[str]  # such as its limits


@dataclass(frozen=True, slots=True)
class Operation:
    id: str
    method: str
    path: str
    text: str
    inputs: Mapping[str, Sequence[Field]]  # by where they go
    status: str  # of success
    answer: Sequence[Term]
    example: str  # a shell command


@dataclass(frozen=True, slots=True)
class NamedType:
    name: str
    text: str
    fields: Sequence[Field]
    values: Sequence[Any]  # if it is one of these


class ApiReference:
    """The routes by their tags, and the types that they name.

    Args:
        description: The OpenAPI description.
        address: The app's, for the examples.
        more_fields: By an operation's id, fields that its example needs in this app.
    """

    def __init__(
        self, description: Schema, address: str, more_fields: Mapping[str, Mapping[str, Any]]
    ) -> None:
        self._schemas = Schemas(description["components"]["schemas"])
        self._address, self._more_fields = quote(address.rstrip("/"), safe=":/[]"), more_fields
        self._types: dict[str, NamedType | None] = {}  # None while it is being described
        self.needs_token = "security" in description
        self.sections = defaultdict[str, list[Operation]](list)
        for path, methods in description["paths"].items():
            for method, operation in methods.items():
                described = self._operation(method.upper(), path, operation)
                self.sections[operation["tags"][0]].append(described)
        self.types = [named for _, named in sorted(self._types.items()) if named]

    def _operation(self, method: str, path: str, operation: Schema) -> Operation:
        inputs = defaultdict[str, list[Field]](list)
        for p in operation.get("parameters", ()):
            inputs[p["in"].title()].append(self._field(p["name"], p["schema"], p["required"]))
        media_type, body = _content_of(operation.get("requestBody", {}))
        if media_type:
            inputs[f"Body, as {media_type}"] = self._fields(self._schemas.resolved(body), True)
        status = min(operation["responses"])
        media_type, answer = _content_of(operation["responses"][status])
        gives_file = media_type not in ("", _JSON)
        return Operation(
            operation["operationId"],
            method,
            path,
            operation.get("description", ""),
            inputs,
            status,
            self._terms(answer) if media_type == _JSON else [Term("a file")] * gives_file,
            " \\\n  ".join(self._command(method, path, operation, gives_file)),
        )

    def _fields(self, schema: Schema, is_input: bool = False) -> list[Field]:
        required = schema.get("required", ()) if is_input else ()
        return [self._field(n, s, n in required) for n, s in schema.get("properties", {}).items()]

    def _field(self, name: str, schema: Schema, required: bool) -> Field:
        notes = ["required"] * required + self._schemas.limits(schema)
        return Field(name, self._terms(schema), schema.get("description", ""), notes)

    def _terms(self, schema: Schema) -> list[Term]:
        """Also describes the types that they name."""
        terms = self._schemas.terms(schema)
        for name in (term.text for term in terms if term.is_name):
            if name not in self._types:
                self._types[name], named = None, self._schemas.named[name]
                text = named.get("description", "").partition("\n\n")[0]
                self._types[name] = NamedType(
                    name, text, self._fields(named), named.get("enum", ())
                )
        return terms

    def _command(
        self, method: str, path: str, operation: Schema, gives_file: bool
    ) -> Iterator[str]:
        """Its lines."""
        options = " -OJ" * gives_file + f" -X {method}" * (method != "GET")
        yield f'curl{options} "{self._url(path, operation.get("parameters", ()))}"'
        if self.needs_token:
            yield '-H "Authorization: Bearer $L2Q_TOKEN"'
        media_type, schema = _content_of(operation.get("requestBody", {}))
        if media_type == _JSON:
            body = self._schemas.example(schema)
            if more := self._more_fields.get(operation["operationId"]):
                body = {**body, **more}
            yield f"-H 'Content-Type: {_JSON}'"
            yield f"-d {_quoted(body)}"
        elif media_type:
            fields = self._schemas.resolved(schema)["properties"]
            for name, value in self._schemas.example(schema).items():
                text = f"--form-string {shlex.quote(f'{name}={value}')}"
                yield f'-F "{name}=@$FILE"' if is_file(fields[name]) else text

    def _url(self, path: str, parameters: Sequence[Schema]) -> str:
        query = {}
        for parameter in parameters:
            name, schema = parameter["name"], parameter["schema"]
            value = self._schemas.example(schema)
            if parameter["in"] == "path":
                shown = f"${name.upper()}" if _is_variable(name) else quote(str(value))
                path = path.replace(f"{{{name}}}", shown)
            elif parameter["in"] == "query" and (parameter["required"] or "examples" in schema):
                query[name] = value
        return f"{self._address}{path}" + (f"?{urlencode(query, doseq=True)}" if query else "")


def _is_variable(name: str) -> bool:
    """Whether an example has a shell variable for it, since it comes from an earlier answer."""
    return name == "url" or name.endswith("_id")


def _quoted(body: Any) -> str:
    """As one word of a shell command."""
    variables = (
        {n: f"${n.upper()}" for n in body if _is_variable(n)} if isinstance(body, dict) else {}
    )
    word = shlex.quote(json.dumps({**body, **variables} if variables else body))
    for variable in variables.values():
        word = word.replace(f'"{variable}"', f""""'"{variable}"'\"""")
    return word


def _content_of(message: Schema) -> tuple[str, Schema]:
    """The media type of a request or a response, and its schema. Both are empty without a body."""
    for media_type, content in message.get("content", {}).items():
        return media_type, content.get("schema", {})
    return "", {}
