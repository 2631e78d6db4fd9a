"""The claims and details of shares, changes over time and types, built from what was tested."""

from collections.abc import Sequence

from armchair.memory.records import (
    Association,
    Design,
    Entity,
    EntityType,
    FindingKind,
    Population,
    Property,
    Test,
    Trait,
)
from armchair.memory.store import Store

from .sentences import allowing_for, as_tested, consequence, listed, predicate, side_of, who_or_that
from .wording import amount, percent, unit_of, with_unit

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
_EXAMPLES = 3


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
        change = consequence(side, result.direction * side.pole)
        claim = f"Over time (by {year.label}), {_subject(store, design)} {change}"
    return claim + allowing_for(store, design)


def share_claim(store: Store, design: Design, direction: int, level: str | None) -> str:
    bound = percent(design.threshold)
    how_many = f"{'More' if direction > 0 else 'Fewer'} than {_FRACTIONS.get(bound, bound)} of"
    if design.threshold == 0.5 and direction > 0:
        how_many = "Most"
    has = _having(store, Trait(property_id=design.outcome_id, level=level))
    return f"{how_many} {_subject(store, design)} {has}"


def types_claim(store: Store, design: Design, types: Sequence[EntityType]) -> str:
    who = who_or_that(_population(store, design))
    each = [f"those {who} {listed([_having(store, t) for t in own.traits])}" for own in types]
    return f"{_COUNTS[len(types) - 1]} among {_subject(store, design)}: {'; and '.join(each)}"


def types_in_full(store: Store, design: Design, test: Test) -> list[str]:
    """Each type's size against chance, with some of its members."""
    from .samples import Sample  # and SciPy, which reading a run does without

    sample, result = Sample.as_tested(store, design, test.cell_ids), test.result
    complete, sentences = sorted(sample.complete()), []
    for place, each in zip(("first", "second", "third"), result.types, strict=False):
        known = [(trait, sample.known(trait.property_id)) for trait in each.traits]
        members = [id for id in complete if all(t.holds(values[id]) for t, values in known)]
        names = [entity.label for entity in store.each(Entity, members[:_EXAMPLES])]
        sentences.append(
            f"{each.members:,} {'is' if each.members == 1 else 'are'} of "
            f"{'this' if len(result.types) == 1 else f'the {place}'} type "
            f"({percent(each.members / result.n)}, where unrelated traits would give "
            f"{percent(each.expected)}){f', such as {listed(names)}' * bool(names)}."
        )
    return sentences


def what_it_means(
    kind: FindingKind, population: Population, props: Sequence[Property]
) -> list[str]:
    """What a reader might otherwise take it to show."""
    if kind == "types":
        return [
            "Each trait was tested against having the other two of its type. A type may be one "
            "end of a spectrum, with no gap between it and the rest."
        ]
    if kind == "share" and not population.supplied and props[0].question:
        return [
            f"The share is among the {population.name} that were drawn, who may not be typical."
        ]
    return []


def _population(store: Store, design: Design) -> Population:
    return store.get(Population, store.get(Property, design.outcome_id).population_id)


def _subject(store: Store, design: Design) -> str:
    name = _population(store, design).name
    return f"{name} {design.subgroup.description}" if design.subgroup else name


def _having(store: Store, trait: Trait) -> str:
    prop = store.get(Property, trait.property_id)
    if prop.kind in ("number", "ordinal"):
        value = with_unit(amount(trait.split, 4), unit_of(prop))
        return f"have {prop.label} {'above' if trait.above else 'of at most'} {value}"
    side = side_of(store, prop, trait.level)
    said = predicate(side)
    return said if trait.above == (side.pole >= 0) else _denied(said)


def _denied(said: str) -> str:
    """Only an auxiliary can be denied without knowing the verb's other forms."""
    verb, _, rest = said.partition(" ")
    if verb in ("are", "were", "could"):
        return f"{verb} not {rest}"
    plain = {"can": "cannot", "have": "do not have", "had": "did not have", "count": "do not count"}
    return f"{plain[verb]} {rest}" if verb in plain else f'do not count as "{said}"'
