"""Reading a question or a claim: its class of things, its two sides and its direction."""

import re
from contextlib import suppress

from armchair.memory.records import (
    DIRECTIONS,
    InputError,
    Plan,
    PlannedColumn,
    PlannedPopulation,
    PlannedSubgroup,
    Population,
    Unmeasurable,
)
from armchair.tools.cells.asker import Asker
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.steps import Objection, Reply, ask_step
from armchair.tools.templates import render, render_blocks
from armchair.tools.text.words import stems, words

from ..plan import Parent, Scope, Step
from ..prompts import PROMPTS

_APPLIES = 0.5
_PEOPLE = 0.2
_NEGATIONS = {"not", "no", "never", "less", "fewer", "without"}
_UNDIRECTED = re.compile(
    r"\b(\w*related|relat(es?|ionship|ion)|associat\w+|link(ed)?|connect(ed|ion)|affects?|effect"
    r"|influences?|depends?|independent|predicts?|differs?|matters?|var(y|ies) with)\b"
)
_THE_REST = re.compile(r" (than|compared (to|with)) (others?|most|the rest|average)\b.*")
_DIRECTED = re.compile(r"\b(positive|negative|inverse|more|less|fewer|higher|lower|longer|shorter)")
_FRACTIONS = {
    "half": 1 / 2,
    "a third": 1 / 3,
    "a quarter": 1 / 4,
    "two thirds": 2 / 3,
    "three quarters": 3 / 4,
    "a tenth": 0.1,
}
_SHARE = re.compile(
    r"(?:(?:do|did|are|were|have|had) )?(?:(?P<most>most|(?:the|a) majority of)"
    r"|(?P<all>(?:nearly|almost) all)|(?P<few>few|(?:only )?a minority of)"
    r"|(?:(?P<above>more than|over|at least)|fewer than|less than|under|at most) "
    rf"(?:(?P<fraction>{'|'.join(_FRACTIONS)})|(?P<percent>[1-9][0-9]?) ?percent))\b"
)
_OPEN = re.compile(r"(why|what|which|how|who|when|where)\b")
_NEARLY_ALL = 0.8
_QUALIFIES = re.compile(r" (?:of|in|from|who|that|with|born|before|after|during)\b.*")


class Only(Reply):
    only: str


class Trait(Reply):
    trait: str


class Sides(Reply):
    first: str
    second: str


def is_a_claim(question: str) -> bool:
    """Whether it can be answered by yes or no, unlike "What patterns are there in ...?"."""
    opening = {"do", "does", "did", "is", "are", "was", "were", "have", "has"}
    return bool(opening & set(words(question)[:1])) and "there" not in words(question)[:2]


def states_a_direction(claim: str) -> bool:
    return not _UNDIRECTED.search(claim.casefold()) or bool(_DIRECTED.search(claim.casefold()))


async def read_claim(model: Gateway, population: Population, claim: str) -> Plan:
    share = _share_in(claim)
    plan = await (
        _share(model, population, claim, share) if share else _split(model, population, claim)
    )
    said = " ".join([population.name, *(column.phrase for column in plan.columns)])
    if stems(claim) <= stems(said) | stems(share[0] if share else ""):
        return plan
    with suppress(Unmeasurable):  # and then the headline shows that all of them were tested
        told = {"population": population, "claim": claim}
        only = (await ask_step(model, PROMPTS / "qualifier.jinja", Only, told)).only[:120]
        if (stems(only) & stems(claim)) - stems(said):
            column = PlannedColumn(name=only, phrase=only, kind="binary")
            return plan.but(subgroup=PlannedSubgroup(column=column))
    return plan


async def _share(model: Gateway, population: Population, claim: str, share: re.Match[str]) -> Plan:
    def check(reply: Trait) -> None:
        if not (stems(reply.trait) & stems(claim) and len(reply.trait) < 100):
            raise Objection("Give one short phrase, in the claim's own words.")

    told = {"population": population, "claim": claim}
    trait = (await ask_step(model, PROMPTS / "share.jinja", Trait, told, check=check)).trait
    threshold = _NEARLY_ALL if share["all"] else _FRACTIONS.get(share["fraction"], 0.5)
    return Plan(
        claim=claim,
        test="share",
        outcome=PlannedColumn(name=trait, phrase=trait, kind="binary"),
        direction="positive" if share["most"] or share["all"] or share["above"] else "negative",
        share=int(share["percent"]) / 100 if share["percent"] else threshold,
    )


async def _split(model: Gateway, population: Population, claim: str) -> Plan:
    def check(sides: Sides) -> None:
        if not all(1 <= len(words(side)) <= 12 for side in (sides.first, sides.second)):
            raise Objection("Each side must be one short phrase.")
        if words(sides.first) == words(sides.second):
            raise Objection("The two sides must be about different things.")
        both = f"{sides.first} {sides.second}"
        for side in (sides.first, sides.second):
            if not stems(side) & stems(claim):
                raise Objection(f'The claim does not say "{side}". Keep its own words.')
        negated = [set(words(text.replace("n't", " not"))) & _NEGATIONS for text in (claim, both)]
        if states_a_direction(claim) and bool(negated[0]) != bool(negated[1]):
            raise Objection("That changes the direction of the claim. Keep its own words.")

    variables = {"population": population, "claim": claim}
    sides = await ask_step(model, PROMPTS / "split.jinja", Sides, variables, check=check)
    first, second = (
        PlannedColumn(phrase=_THE_REST.sub("", s)[:120]) for s in (sides.first, sides.second)
    )
    direction = DIRECTIONS[states_a_direction(claim)]
    return Plan(claim=claim, exposure=first, outcome=second, direction=direction)


async def read_scope(model: Gateway, question: str, supplied: bool) -> PlannedPopulation | None:
    try:
        scope = await ask_step(
            model, PROMPTS / "scope.jinja", Scope, {"text": question}, check=_check_scope
        )
    except Unmeasurable as reason:
        raise InputError(f"{reason} Reword the question, or try --planner-model.") from None
    if scope.plural.casefold() == "none":
        return None
    if scope.realm == "people" and not model.abilities.plans_whole:  # as it says of airlines
        scope.realm = "people" if await _are_people(model, scope.plural) else "other"
    # "Women poets" would be no true name for a table that holds men too.
    if supplied or await _is_one_side(model, scope, question):
        scope.plural, scope.singular = (_bare(name) for name in (scope.plural, scope.singular))
    return scope.planned


async def _are_people(model: Gateway, plural: str) -> bool:
    blocks = render_blocks(PROMPTS / "belongs.jinja", plural=plural, text="individual people")
    chance = await Asker(model).chance(subject=plural, **blocks)
    return chance is None or chance > _PEOPLE


async def _is_one_side(model: Gateway, scope: Scope, claim: str) -> bool:
    """A small model takes "Do jazz musicians die young?" to be about jazz musicians alone."""
    is_comparison = not (_OPEN.match(claim.casefold()) or _share_in(claim))
    if model.abilities.plans_whole or not (is_comparison and " " in scope.plural):
        return False
    with suppress(Unmeasurable):
        plan = await _split(model, Population(id="", name=scope.plural), claim)
        return any(stems(side.phrase) <= stems(scope.plural) for side in plan.columns)
    return False


def _share_in(claim: str) -> re.Match[str] | None:
    return _SHARE.match(claim.casefold().replace("%", "percent"))


def _bare(name: str) -> str:
    return _QUALIFIES.sub("", name).split()[-1]


async def carry_elsewhere(model: Gateway, asker: Asker, step: Step, parent: Parent) -> Plan:
    scope = await ask_step(
        model,
        PROMPTS / "elsewhere.jinja",
        Scope,
        {"population": step.population, "claim": parent.claim},
        check=_check_scope,
        temperature=0.5,
        seed=step.seed,
    )
    sides = [
        PlannedColumn(name=v.name[:120], phrase=v.phrase, kind="binary" if v.yes_no else "number")
        for v in (parent.cause, parent.outcome)
    ]
    for side in sides:  # a small model will ask for the electricity generation of languages
        question = render(PROMPTS / "applies.jinja", fact=side.name, singular=scope.singular)
        if (await asker.chance(question, scope.plural) or 0) < _APPLIES:
            raise Unmeasurable(f"{scope.plural} have no {side.name}.")
    return Plan(
        exposure=sides[0],
        outcome=sides[1],
        direction=DIRECTIONS[parent.sign],
        population=scope.planned,
    )


def _check_scope(scope: Scope) -> None:
    if not all(
        words(name) and len(name.split()) <= 7 and len(name) < 100
        for name in (scope.plural, scope.singular)
    ):
        raise Objection("Name the class in one to seven words.")
