"""The request for one cell: one entity and one property, and nothing else."""

import re
from pathlib import Path
from typing import Any

from armchair.memory.records import Property, Reading

from ..model.grammar import literal
from ..model.request import Request, object_schema
from ..templates import render, render_blocks

PROMPTS = Path(__file__).parent / "prompts"

# Every natural way to end must be allowed, or the model is forced to write another digit.
_NUMBER_GRAMMAR = r"""
root ::= " null" | (" " | " -") whole ("." "0"{0,8} [0-9]{1,3})? ("}" [ \n]* | ", " "\""?)?
whole ::= [0-9]{1,15} | [1-9] [0-9]{0,2} ("," [0-9]{3}){1,4}
""".strip()


def cell_request(
    name: str, prop: Property, *, embedded: bool, template: Path | None, hint: str, max_tokens: int
) -> Request:
    template = template or PROMPTS / ("embedded_cell.jinja" if embedded else "cell.jinja")
    blocks = render_blocks(template, name=name, prop=prop, key=_key(prop), hint=hint)
    request = Request(purpose="cell", probabilities=True, max_tokens=max_tokens, **_turns(blocks))
    if request.prefill:
        return _constrained(request, prop)
    if "free_text" in blocks:
        return request.but(start_suffices=True)
    return request.but(reply_schema=object_schema(value=_value_schema(prop)))


def second_look_request(name: str, prop: Property, first: Reading) -> Request:
    shown = bool(first.value) if prop.kind == "binary" and first.value is not None else first.answer
    return Request(
        purpose="second_look",
        prompt=render(PROMPTS / "second_look.jinja", name=name, prop=prop, answer=shown),
        reply_schema=object_schema(reason={"type": "string"}, value=_value_schema(prop)),
        max_tokens=200,
    )


def _key(prop: Property) -> str:
    """Without the unit right beside its answer, a small model gives months for a column of days."""
    unit = re.findall(r"[\w/]+", prop.unit)
    stated = not unit or unit[0].casefold() in prop.name.casefold()
    if prop.kind != "number" or stated or len(unit) > 2:
        return prop.name
    return "_".join([prop.name, *unit])


def _turns(blocks: dict[str, str]) -> dict[str, Any]:
    return {turn: blocks[turn] for turn in ("system", "prompt", "prefill") if turn in blocks}


def _constrained(request: Request, prop: Property) -> Request:
    """On a CPU each token written costs time, so the reply is the value and no more."""
    if prop.kind == "binary":
        grammar = 'root ::= " true" | " false" | " null"'
        return request.but(grammar=grammar, max_tokens=1, start_suffices=True)
    if prop.kind == "category":
        options = " | ".join(literal(f" {literal(level)}") for level in prop.levels)
        return request.but(grammar=f'root ::= " null" | {options}')
    return request.but(grammar=_NUMBER_GRAMMAR, stop=["}", ", "])


def _value_schema(prop: Property) -> dict[str, Any]:
    """Bounds are left out: an endpoint that enforced them would turn a bad answer into a bound."""
    if prop.kind == "category":
        return {"type": ["string", "null"], "enum": [*prop.levels, None]}
    kind = {"binary": "boolean", "number": "number", "ordinal": "integer"}[prop.kind]
    return {"type": [kind, "null"]}
