"""The requests for one cell: one entity and one property, and nothing else."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from armchair.memory.records import Property, Reading

from ..models.grammar import literal, one_of
from ..models.request import Request, object_schema
from ..templates import render, render_blocks
from . import amounts, ratings
from .uncertainty import counted

PROMPTS = Path(__file__).parent / "prompts"

_WORDS_REPEATED = 24  # of a question, in each cell
_GAP = "\U0010fffd"
_SUBJECT = re.compile(
    r"\bthis (?!the\b|an?\b|year\b|century\b|decade\b)"
    r"((?:\w+ )?(?:species|element|laureate|figure|series|breed|state)\b|(?:[A-Z][\w-]+ )*[\w-]+)"
)


def cell_request(
    name: str,
    prop: Property,
    embedded: bool,
    template: Path | None,
    max_tokens: int = 64,
    end: str = "",
    noun: str = "",
    **variables: Any,
) -> Request:
    """`end` is "high" or "low" for one of the two requests of a rating that has poles.

    `noun` is what one of the class is called, if that is known.
    """
    scale = _scale(prop, embedded, template)
    amount = embedded and not template and not scale and amounts.is_an_amount(prop)
    if embedded:
        variables = {
            "question": amounts.question_of(prop),
            "about_it": _about(name, prop.question, noun),
            "scale": scale,
            "end": end,
            "amount": amount,
            "own_unit": amounts.picks_its_unit(prop),
        } | variables
    usual = PROMPTS / ("embedded_cell.jinja" if embedded else "cell.jinja")
    blocks = render_blocks(
        template or usual, name=name, prop=prop, key=_key(prop), embedded=embedded, **variables
    )
    fields: dict[str, Any] = {t: blocks[t] for t in ("system", "prompt", "prefill") if t in blocks}
    fields["max_tokens"] = max_tokens
    if scale:
        fields |= one_word(ratings.WORDS[end]) | {"rating_words": ratings.WORDS[end]}
    elif amount:
        fields |= {"grammar": amounts.grammar(prop), "stop": amounts.STOPS, "is_an_amount": True}
    elif fields.get("prefill") or "constrained" in blocks:
        fields |= _constraints(fields.get("prefill", ""), prop)
    elif "free_text" in blocks:
        fields["start_suffices"] = True
    else:
        fields["reply_schema"] = object_schema(value=_value_schema(prop))
    return Request(purpose="cell", probabilities=True, **fields)


class Stencil:
    """A column's request with a gap for the name, so that its template is rendered once."""

    def __init__(self, request_about: Callable[..., Request], prop: Property) -> None:
        self.prop = prop  # what its reply is read as
        self.blank = request_about(_GAP, prop=prop)

    def request(self, name: str) -> Request:
        blank = self.blank
        in_json = blank.prefill.startswith("{")
        prefill = blank.prefill.replace(_GAP, literal(name)[1:-1] if in_json else name)
        return blank.but(prompt=blank.prompt.replace(_GAP, name), prefill=prefill)


@dataclass(frozen=True)
class Form:
    """What is asked for each cell of a column."""

    stencils: list[Stencil]
    join: Callable[[Sequence[Reading]], Reading] | None = None  # None: one reading is the cell


def form_of(prop: Property, embedded: bool, template: Path | None, **variables: Any) -> Form:
    ask = partial(cell_request, embedded=embedded, template=template, **variables)
    if prop.indicators:
        return Form([Stencil(ask, sign) for sign in prop.signs], counted)
    if (scale := _scale(prop, embedded, template)) and scale.has_poles:
        poles = [Stencil(partial(ask, end=end), prop) for end in ("high", "low")]
        return Form(poles, partial(ratings.between, prop=prop))
    return Form([Stencil(ask, prop)])


def second_look_request(name: str, prop: Property, first: Reading) -> Request:
    shown = bool(first.value) if prop.kind == "binary" and first.value is not None else first.answer
    return Request(
        purpose="second_look",
        prompt=render(PROMPTS / "second_look.jinja", name=name, prop=prop, answer=shown),
        reply_schema=object_schema(reason={"type": "string"}, value=_value_schema(prop)),
        max_tokens=200,
    )


def _scale(prop: Property, embedded: bool, template: Path | None) -> ratings.Scale | None:
    """Only the embedded model's own template asks for a rating in words."""
    return ratings.Scale.of(prop) if embedded and not template else None


def _key(prop: Property) -> str:
    """Without the unit right beside its answer, a small model gives months for a column of days."""
    unit = re.findall(r"[\w/]+", prop.unit)
    stated = not unit or unit[0].casefold() in prop.name.casefold()
    if prop.kind != "number" or stated or len(unit) > 2:
        return prop.name
    return "_".join([prop.name, *unit])


def _about(name: str, question: str, noun: str) -> str:
    """The question once more, without asides, or "" if that is long. Mercury is also a planet, so
    the noun stays beside the name.
    """
    short = re.sub(r"\s*\([^()]*\)", "", question.partition("?")[0]).rstrip(". ") + "?"
    if len(short.split()) > _WORDS_REPEATED:
        return ""
    whole = re.compile(rf"\bthis ({re.escape(noun)})\b")  # as in "this political party"
    subject = whole if " " in noun and whole.search(short) else _SUBJECT
    named, found = subject.subn(lambda match: f"the {match[1]} {name}", short, count=1)
    return named if found else f"{name}: {short}"


def _constraints(prefill: str, prop: Property) -> dict[str, Any]:
    """On a CPU each token written costs time, so the reply is the value and no more."""
    in_json, space = prefill.startswith("{"), " " * bool(prefill)
    if prop.kind == "binary":
        words = ["true", "false", "null"] if in_json else ["Yes", "No", "yes", "no"]
        return one_word([space + word for word in words])
    if prop.kind == "category":
        return {
            "grammar": f"root ::= {one_of([' null', *(f' {literal(v)}' for v in prop.levels)])}"
        }
    sign = '"-"?' if prop.min is None or prop.min < 0 else ""
    # Every natural way to end must be allowed, or the model is forced to write another digit.
    end = r'("}" [ \n]* | ", " "\""?)?'
    grammar = f'root ::= " null" | " " {sign} digits {end}\n{amounts.DIGITS}'
    return {"grammar": grammar, "stop": ["}", ", "]}


def one_word(words: Sequence[str]) -> dict[str, Any]:
    return {"grammar": f"root ::= {one_of(words)}", "max_tokens": 1, "start_suffices": True}


def _value_schema(prop: Property) -> dict[str, Any]:
    """Bounds are left out: an endpoint that enforced them would turn a bad answer into a bound."""
    if prop.kind == "category":
        return {"type": ["string", "null"], "enum": [*prop.levels, None]}
    kind = {"binary": "boolean", "number": "number", "ordinal": "integer"}[prop.kind]
    return {"type": [kind, "null"]}
