"""The request for one cell: one entity and one property, and nothing else."""

import json
from pathlib import Path
from typing import Any

from armchair.memory.records import Property, Reading

from ..model.request import Request, object_schema
from ..templates import render, render_blocks

PROMPTS = Path(__file__).parent / "prompts"

_NUMBER_GRAMMAR = (
    'root ::= " null" | (" " | " -") ("0." "0"{0,8} [0-9]{1,3} | [1-9] [0-9]{0,2} "." [0-9]{1,3}'
    ' | "0" [,}] | [1-9] [0-9]{0,14} ("." [0-9] | [,}]))'
)


def cell_request(
    name: str, prop: Property, *, embedded: bool, template: Path | None, hint: str, max_tokens: int
) -> Request:
    template = template or PROMPTS / ("embedded_cell.jinja" if embedded else "cell.jinja")
    blocks = render_blocks(template, name=name, prop=prop, hint=hint)
    request = Request(purpose="cell", probabilities=True, max_tokens=max_tokens, **_turns(blocks))
    if request.prefill:
        return _constrained(request, prop)
    if "free_text" in blocks:
        return request
    return request.but(reply_schema=object_schema(value=_value_schema(prop)))


def second_look_request(name: str, prop: Property, first: Reading) -> Request:
    shown = bool(first.value) if prop.kind == "binary" and first.value is not None else first.answer
    return Request(
        purpose="second_look",
        prompt=render(PROMPTS / "second_look.jinja", name=name, prop=prop, answer=shown),
        reply_schema=object_schema(reason={"type": "string"}, value=_value_schema(prop)),
        max_tokens=200,
    )


def _turns(blocks: dict[str, str]) -> dict[str, Any]:
    return {turn: blocks[turn] for turn in ("system", "prompt", "prefill") if turn in blocks}


def _constrained(request: Request, prop: Property) -> Request:
    """On a CPU each token written costs time, so the reply is the value and no more."""
    if prop.kind == "binary":
        grammar = 'root ::= " true" | " false" | " null"'
        return request.but(grammar=grammar, max_tokens=1, first_token=True)
    if prop.kind == "category":
        quoted = (json.dumps(level, ensure_ascii=False) for level in prop.levels)
        options = " | ".join(json.dumps(f" {level}", ensure_ascii=False) for level in quoted)
        return request.but(grammar=f'root ::= " null" | {options}')
    return request.but(grammar=_NUMBER_GRAMMAR)


def _value_schema(prop: Property) -> dict[str, Any]:
    """Bounds are left out: an endpoint that enforced them would turn a bad answer into a bound."""
    if prop.kind == "category":
        return {"type": ["string", "null"], "enum": [*prop.levels, None]}
    kind = {"binary": "boolean", "number": "number", "ordinal": "integer"}[prop.kind]
    return {"type": [kind, "null"]}
