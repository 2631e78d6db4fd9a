"""One question about one text, as a request, and its reply as an answer."""

import asyncio
import math
import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from armchair.memory.records import Call, Property, Reading

from ..cells.parsing import parse_reply, parse_value
from ..cells.requests import PROMPTS, cell_request
from ..cells.uncertainty import with_probabilities
from ..models.gateway import Gateway
from ..models.grammar import literal
from ..models.replies import json_object
from ..models.request import Request, object_schema
from ..templates import render_blocks
from ..text.dates import MONTHS
from ..text.units import SCALE
from .spans import is_a_month, is_a_year

SUBJECT = re.compile(r"\bthis (?!the\b|an?\b|year\b|century\b|decade\b)(?:[A-Z][\w.]* )*[\w-]+")
# As in "Aage Bohr (Danish: [...]; 19 June 1922", at the start of a text.
_PRONOUNCED = re.compile(
    r"^([^()]{0,150}\()(?=[^\d)]*[^\x00-\u024f\u2000-\u206f]| ?;)(?:[^()\d]|\(listen\))*[;,] "
    r"(?=[^()]{0,30}\d)"
)
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
TEMPLATES = _FOR_A_CODE, _FOR_A_WORD, _FOR_AN_OBJECT = (
    Path(__file__).parent / "prompts" / "code.jinja",
    Path(__file__).parent / "prompts" / "read.jinja",
    PROMPTS / "from_text.jinja",
)
_NAMELESS = "the subject of the text"
_NUMBER = re.compile(rf"-?[\d,]+(?:\.\d+)?(?: {SCALE}\b)?")
_AFTER_A_NUMBER = re.compile(r"\.?\n|%| \S")
_LIST = re.compile(r"[\w-]+(?:, [\w-]+)+,? or [\w-]+(?=\?)")
_UNKNOWN = "Unknown"
_SILENT = 0.5  # the chance of "Unknown" above which a text is taken not to say


@dataclass(frozen=True)
class Answer:
    reading: Reading
    sure: float = 1.0  # the chance of this answer, beside the others and "not stated"
    says_yes: float | None = None  # the same for yes, where the model gives chances
    quote: str = ""  # as the model copied it


async def ask(gateway: Gateway, text: str, prop: Property, name: str) -> Answer:
    begun = gateway.capabilities.begun_replies
    if begun and prop.kind == "binary" and (listed := _LIST.search(prop.question)):
        # A small model says no to "physics, chemistry or medicine?" of a prize in medicine.
        before, after = prop.question[: listed.start()], prop.question[listed.end() :]
        each = [
            prop.but(question=before + item + after)
            for item in re.split(", or |, | or ", listed[0])
        ]
        return _any_of(await asyncio.gather(*(ask(gateway, text, one, name) for one in each)))
    request = _for_a_word(text, prop, name) if begun else _for_an_object(text, prop, name)
    call = await gateway.ask(request)
    if call.refused or not call.final:
        return Answer(Reading(state="refused" if call.refused else "failed", call_id=call.id))
    answer = _from_word(call, prop) if begun else _from_object(call, prop)
    state = "not_stated" if answer.reading.state == "unknown" else answer.reading.state
    reading = answer.reading.but(state=state, call_id=call.id)
    return Answer(reading, answer.sure, answer.says_yes, answer.quote)


def unpronounced(text: str) -> str:
    """How a name is said, or written in its own script, costs more tokens than a sentence."""
    return _PRONOUNCED.sub(r"\1", text)


def _any_of(answers: list[Answer]) -> Answer:
    """The likeliest yes. A no is only as sure as the least sure of them all."""
    if failed := [each for each in answers if each.says_yes is None]:
        return failed[0]
    best = max(answers, key=lambda each: each.says_yes or 0)
    noes = [each for each in answers if each.reading.value == 0]
    if best.reading.value or not noes:
        return best
    sure = min(each.sure for each in noes) if len(noes) == len(answers) else 0
    return replace(max(noes, key=lambda each: each.says_yes or 0), sure=sure)


def _for_an_object(text: str, prop: Property, name: str) -> Request:
    request = cell_request(name or _NAMELESS, prop, False, _FOR_AN_OBJECT, 300, text=text)
    value = (request.reply_schema or {})["properties"]["value"]
    return request.but(reply_schema=object_schema(quote={"type": "string"}, value=value))


def _for_a_word(text: str, prop: Property, name: str) -> Request:
    is_a_date = is_a_year(prop) or is_a_month(prop)
    question = SUBJECT.sub(lambda subject: name or subject[0], prop.question, count=1)
    blocks = render_blocks(
        _FOR_A_CODE if prop.coded else _FOR_A_WORD,
        text=unpronounced(text),
        question=question,
        prop=prop,
        is_a_date=is_a_date,
    )
    request = Request(purpose="cell", probabilities=True, grammar=_grammar(prop), **blocks)
    return request.but(max_tokens=1, start_suffices=True) if prop.kind == "binary" else request


def _one_of(options: list[str], *, or_unknown: bool = True) -> str:
    options = options + [_UNKNOWN] * or_unknown
    return "root ::= " + " | ".join(literal(f" {each}") for each in options)


def _grammar(prop: Property) -> str:
    if prop.kind == "binary":
        return _one_of(["Yes", "No"], or_unknown=not prop.coded)
    if prop.kind == "category":
        return _one_of([level[:1].upper() + level[1:] for level in prop.levels] + prop.levels)
    if is_a_month(prop):
        return _one_of(list(MONTHS))
    if is_a_year(prop):
        return f'{_one_of([])} | " " ([12] [0-9]{{3}} | [0-9]{{1,3}} (" BC" | " AD"))'
    # Every natural way to go on must be allowed, or the model is forced to write another digit.
    digits = '"-"? [0-9]{1,15} ("," [0-9]{3}){0,4} ("." [0-9]{1,4})?'
    words = _one_of([word.capitalize() for word in _COUNTS])
    return f'{words} | " " {digits} ("."? "\\n" "\\n"? | [ %] [^\\n]{{0,12}})?'


def _from_object(call: Call, prop: Property) -> Answer:
    reading = with_probabilities(
        parse_reply(call.reply, prop), call.tokens, prop, average=prop.kind == "binary"
    )
    quote = (json_object(call.reply) or {}).get("quote")
    return Answer(
        reading, 1 - (reading.doubt or 0) / 2, quote=quote if isinstance(quote, str) else ""
    )


def _from_word(call: Call, prop: Property) -> Answer:
    chances: dict[str, float] = {}
    for token in call.tokens[:1]:
        for text, chance in token.alternatives.items():
            word = text.strip().casefold()
            chances[word] = chances.get(word, 0.0) + chance
    silent = chances.get(_UNKNOWN.casefold(), 0.0)
    if prop.kind == "binary" and chances:
        yes, no = chances.get("yes", 0.0), chances.get("no", 0.0)
        total = yes + no + silent or 1
        if silent / total > _SILENT or not yes + no:
            return Answer(Reading(state="unknown"), says_yes=yes / total)
        p = yes / (yes + no)
        reading = Reading(state="estimated", value=p > 0.5, expected=p, doubt=2 * min(p, 1 - p))
        return Answer(reading, max(yes, no) / total, yes / total)
    said = takewhile(lambda token: not _AFTER_A_NUMBER.match(token.text), call.tokens[1:])
    sure = math.prod(t.alternatives.get(t.text, 1) for t in (*call.tokens[:1], *said))
    if prop.kind == "category" and call.tokens:
        sure = chances[call.tokens[0].text.strip().casefold()]
    reading = parse_value(_value_in(call.reply.strip(), prop), prop)
    return Answer(reading.but(doubt=1 - sure) if reading.answer is not None else reading, sure)


def _value_in(said: str, prop: Property) -> str | int:
    if prop.kind == "category":
        return said
    if number := _NUMBER.match(said):
        return f"-{number[0]}" if said.endswith(" BC") else number[0]
    if said in MONTHS:
        return MONTHS.index(said) + 1
    return _COUNTS.index(said.lower()) if said.lower() in _COUNTS else said
