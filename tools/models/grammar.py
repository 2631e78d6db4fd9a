"""A llama.cpp grammar for a step's reply.

Given a schema, llama.cpp lets the model indent its JSON, which takes a third more time on a CPU.
This allows one line only, and the opening is written for the model.
"""

import json
from collections.abc import Iterable
from typing import Any

_STRING = r'string ::= "\"" [^"\\\x00-\x1f]{1,200} "\""'


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(texts: Iterable[str]) -> str:
    return f"({' | '.join(map(literal, texts))})"


def one_line_object(schema: dict[str, Any]) -> tuple[str, str]:
    """The opening, and a grammar for the rest. Fields are strings, choices or lists of strings."""
    (first, first_field), *others = schema["properties"].items()
    rules = ['" "', _value(first_field)]
    for name, field in others:
        rules += [literal(f', "{name}": '), _value(field)]
    return f'{{"{first}":', f'root ::= {" ".join(rules)} "}}" "\\n"*\n{_STRING}'


def _value(field: dict[str, Any]) -> str:
    if choices := field.get("enum"):
        return one_of(map(literal, choices))
    if field["type"] == "array":
        return '"[" string (", " string){0,11} "]"'
    return "string"
