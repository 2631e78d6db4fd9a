"""The claims of shares, changes over time and types, built from what was tested."""

from collections.abc import Sequence

from armchair.memory.records import (
    Association,
    Design,
    EntityType,
    FindingKind,
    Population,
    Property,
    Trait,
)
from armchair.memory.store import Store
from armchair.tools.text.figures import amount, listed, shown_unit, with_unit

from .sentences import (
    allowing_for,
    amount_in,
    as_tested,
    consequence,
    is_counted,
    predicate,
    side_of,
    who_or_that,
)

_FRACTIONS = {
    "10%": "a tenth",
    "20%": "a fifth",
    "25%": "a quarter",
    "33%": "a third",
    "50%": "half",
    "67%": "two thirds",
    "75%": "three quarters",
    "90%": "nine tenths",
}
_COUNTS = ("One type recurs", "Two types recur", "Three types recur")


def headline(store: Store, design: Design, kind: FindingKind, result: Association) -> str:
    if kind == "association":
        return as_tested(store, design, result.direction, result.levels)
    if kind == "share":
        return share_claim(store, design, result.direction, result.levels[1])
    if kind == "types":
        claim = types_claim(store, design, result.types)
    else:
        year, outcome = store.each(Property, design.side_ids)
        side = side_of(store, outcome, result.levels[1])
        sign, subject = result.direction * side.pole, _subject(store, design)
        change = f"{subject} {consequence(side, sign)}"
        if (name := amount_in(side)) and not is_counted(name):
            change = f"{name} {'rises' if sign > 0 else 'falls'} among {subject}"
        claim = f"Over time (by {year.label}), {change}"
    return claim + allowing_for(store, design)


def share_claim(store: Store, design: Design, direction: int, level: str | None) -> str:
    bound = f"{design.threshold:.0%}"
    how_many = f"{'More' if direction > 0 else 'Fewer'} than {_FRACTIONS.get(bound, bound)} of"
    if design.threshold == 0.5 and direction > 0:
        how_many = "Most"
    has = _having(store, Trait(property_id=design.outcome_id, level=level))
    return f"{how_many} {_subject(store, design)} {has}"


def types_claim(store: Store, design: Design, types: Sequence[EntityType]) -> str:
    who = who_or_that(_population(store, design))
    each = [f"those {who} {listed([_having(store, t) for t in own.traits])}" for own in types]
    return f"{_COUNTS[len(types) - 1]} among {_subject(store, design)}: {'; and '.join(each)}"


def _population(store: Store, design: Design) -> Population:
    return store.get(Population, store.get(Property, design.outcome_id).population_id)


def _subject(store: Store, design: Design) -> str:
    name = _population(store, design).name
    return f"{name} {design.subgroup.description}" if design.subgroup else name


def _having(store: Store, trait: Trait) -> str:
    prop = store.get(Property, trait.property_id)
    if prop.kind in ("number", "ordinal"):
        value = with_unit(amount(trait.split, 4), shown_unit(prop))
        return f"have {prop.label} {'above' if trait.above else 'of at most'} {value}"
    side = side_of(store, prop, trait.level)
    said = predicate(side)
    return said if trait.above == (side.pole >= 0) else _denied(said)


def _denied(said: str) -> str:
    """Only an auxiliary can be denied without knowing the verb's other forms."""
    verb, _, rest = said.partition(" ")
    if verb in ("are", "were", "could"):
        return f"{verb} not {rest}"
    plain = {"can": "cannot", "have": "do not have", "had": "did not have"}
    return f"{plain[verb]} {rest}" if verb in plain else f'are not marked "{said}"'
