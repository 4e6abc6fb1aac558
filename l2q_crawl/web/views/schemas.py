"""Reading the JSON schemas of an OpenAPI description: a type in words, and a value that fits it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Schema = Mapping[str, Any]

_LIMITS = {
    "minimum": "at least {:,g}",
    "exclusiveMinimum": "over {:,g}",
    "maximum": "at most {:,g}",
    "maxLength": "at most {:,} characters",
}
_PLAIN_VALUES = {"string": "example", "boolean": False, "null": None}


@dataclass(frozen=True, slots=True)
class Term:
    """A piece of a type's description."""

    text: str
    is_name: bool = False  # of a type that is described on its own


class Schemas:
    """`named` are the schemas to which the others refer."""

    def __init__(self, named: Mapping[str, Schema]) -> None:
        self.named = named

    def resolved(self, schema: Schema) -> Schema:
        """Without its reference, and without null as an alternative."""
        if "$ref" in schema:
            return self.named[_name_of(schema)]
        return self.resolved(schema["anyOf"][0]) if "anyOf" in schema else schema

    def terms(self, schema: Schema) -> list[Term]:
        if "$ref" in schema:
            return [Term(_name_of(schema), is_name=True)]
        if options := schema.get("anyOf"):
            return _joined([self.terms(option) for option in options], " or ")
        if values := _values_of(schema):
            return [Term(" | ".join(map(json.dumps, values)))]
        if parts := schema.get("prefixItems"):
            return [Term("["), *_joined([self.terms(part) for part in parts], ", "), Term("]")]
        if schema.get("type") == "array":
            return [Term("list of "), *self.terms(schema.get("items", {}))]
        if isinstance(each := schema.get("additionalProperties"), dict):
            return [Term("map to "), *self.terms(each)]
        return [Term("file" if is_file(schema) else schema.get("type", "any"))]

    def limits(self, schema: Schema) -> list[str]:
        own = self.resolved(schema)
        limits = [words.format(own[key]) for key, words in _LIMITS.items() if key in own]
        if schema.get("default") not in (None, "", [], {}):
            limits.append(f"by default {json.dumps(schema['default'])}")
        return limits

    def example(self, schema: Schema) -> Any:
        """Its first example, or else the plainest value that fits.

        An object gets the fields that are required or have an example.
        """
        own = self.resolved(schema)
        if stated := schema.get("examples") or own.get("examples") or _values_of(own):
            return stated[0]
        match own.get("type"):
            case "object":
                return {
                    name: self.example(field)
                    for name, field in own.get("properties", {}).items()
                    if name in own.get("required", ()) or "examples" in field
                }
            case "array":
                return [self.example(own.get("items", {}))]
            case "integer" | "number":
                return int(own.get("minimum", own.get("exclusiveMinimum", -1) + 1))
            case kind:
                return _PLAIN_VALUES.get(kind or "string")


def is_file(schema: Schema) -> bool:
    return "contentMediaType" in schema or schema.get("format") == "binary"


def _name_of(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _values_of(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _joined(parts: list[list[Term]], between: str) -> list[Term]:
    return [term for part in parts for term in (Term(between), *part)][1:]
