"""A claim is built by code from what gets measured, so that it cannot disagree with its test."""

import re

from armchair.memory.records import Design, Finding, Population, Property, Subgroup, Variable
from armchair.memory.store import Store
from armchair.tools.text.figures import listed

Levels = tuple[str | None, str | None]

_PLURALS = {"is": "are", "was": "were", "has": "have", "had": "had", "can": "can"}
_AUXILIARIES = ("are", "were", "can", "could")  # which an adverb follows
_OWN_MARKS = "\N{LEFT SINGLE QUOTATION MARK}"  # around a phrase that is counted
COMPARATIVE = re.compile(r"\b(worse|better|harder|happier|unhappier|more|less)\b")
# The first word that a preposition, a participle or the end follows.
_HEAD = re.compile(r"(\w+)(?= (?:of|in|on|at|per|for|to|from|by|with|won|held|sold|\w+ed)\b|$)")


def predicate(variable: Variable) -> str:
    """As one side of a claim about the class."""
    if variable.phrase:
        return variable.phrase
    if not variable.yes_no:
        return f"have {_amount_of(variable.name, high=True)}"
    verb, _, rest = variable.name.partition(" ")
    return f"{_PLURALS[verb]} {rest}" if verb in _PLURALS else f'are marked "{variable.name}"'


def claim_of(
    population: Population,
    cause: Variable,
    outcome: Variable,
    sign: int,
    subgroup: Subgroup | None = None,
    curved: bool = False,
) -> str:
    among, subject = "", population.name
    if subgroup:
        among, subject = f"among {population.name} {subgroup.description}, ", "those"
    elif re.search(r" (who|that) ", population.name):
        among, subject = f"among {population.name}, ", "those"
    named = re.fullmatch(rf"(?:are|were) ([a-z].+ {re.escape(population.name)})", cause.phrase)
    group = named[1] if named and not among else f"{subject} {describing(population, cause)}"
    if curved:
        group = f"{subject} with a very high or very low {cause.name}"
    claim = f"{among}{group} {consequence(outcome, sign)}"
    if (name := amount_in(outcome)) and not is_counted(name):
        claim = f"{among}{name} is {_more(name, sign > 0)} {'for' if among else 'among'} {group}"
    return claim[0].upper() + claim[1:]


def question_of(population: Population, *sides: Variable) -> str:
    """Before exploration has chosen a direction."""
    first, second = (
        f"whether they {side.name}" if _OWN_MARKS in side.name else f'"{side.name}"'
        for side in sides
    )
    return f"Among {population.name}, does {first} go with {second}?"


def as_tested(store: Store, design: Design, direction: int, levels: Levels) -> str:
    """From the design alone: its population, subgroup, columns, direction and controls."""
    exposure, outcome = store.each(Property, design.side_ids)
    sides = [side_of(store, *each) for each in zip((exposure, outcome), levels, strict=True)]
    sign = direction * sides[1].pole * (1 if design.curved else sides[0].pole)
    population = store.get(Population, exposure.population_id)
    claim = claim_of(population, sides[0], sides[1], sign, design.subgroup, design.curved)
    return claim + allowing_for(store, design)


def allowing_for(store: Store, design: Design) -> str:
    """The end of a claim, which names its controls."""
    own, added = (
        listed([prop.label for prop in store.each(Property, ids)])
        for ids in (design.ways[0].covariate_ids, design.added_ids)
    )
    either_way = f", with or without allowing for {added}" * bool(added)
    return f", allowing for {own}" * bool(own) + either_way


def attributed(claim: str, finding: Finding) -> str:
    """A pattern that no source bears out says whose it is, in its first words."""
    if finding.grade not in ("observed", "estimated", "simulated", "lead", "artefact"):
        return claim
    names = [prop.label for prop in (finding.exposure, finding.outcome) if prop]
    own_capital = claim.startswith((finding.population, *names))
    opening = f"In {whose(finding)}"
    if finding.of_texts:
        opening = "As the model reads them" if finding.estimates else "As counted"
    return f"{opening}, {claim if own_capital else claim[0].lower() + claim[1:]}"


def whose(finding: Finding) -> str:
    """The values that it was tested on."""
    if finding.simulated:
        return "the model's picture of people"
    if finding.of_texts:
        return "the model's reading of the texts" if finding.estimates else "your texts"
    if not finding.estimates:
        return "your table"
    return "the model's reading of the documents" if finding.read else "the model's estimates"


def those_who(store: Store, population: Population, prop: Property) -> str:
    """The yes of a column, as in "who were self-taught". Empty if it has no such phrase."""
    side = side_of(store, prop, None, upper=True)
    return describing(population, side) if prop.kind == "binary" and side.phrase else ""


def describing(population: Population, side: Variable) -> str:
    """What follows a noun: "who were self-taught", or "with more children"."""
    if name := amount_in(side):
        return f"with {_more(name, high=True)} {name.removeprefix('number of ')}"
    if (said := predicate(side)).startswith("are marked "):
        return said.removeprefix("are ")
    return f"{who_or_that(population)} {said}"


def who_or_that(population: Population) -> str:
    return "who" if population.realm == "people" else "that"


def side_of(store: Store, prop: Property, level: str | None, *, upper: bool = False) -> Variable:
    """A variable's phrase is used only if it was read back against this very column.

    With `upper`, it must also speak of the column's yes, or its high end.
    """
    phrased = [v for v in store.all(Variable, property_id=prop.id) if v.phrase and v.pole]
    if level is None and phrased and not (upper and phrased[0].pole < 0):
        return phrased[0].but(phrase=phrased[0].phrase + " (as mentioned)" * prop.mention)
    return Variable(
        id=prop.id,
        population_id=prop.population_id,
        name=prop.label,
        yes_no=prop.kind == "binary",
        phrase="" if level is None else f'have {prop.label} "{level}"',
    )


def consequence(outcome: Variable, sign: int) -> str:
    if name := amount_in(outcome):
        return f"have {_amount_of(name, high=sign > 0)}"
    if sign > 0 and COMPARATIVE.search(outcome.phrase):
        return outcome.phrase
    verb, *rest = predicate(outcome).split()
    often = "more often" if sign > 0 else "less often"
    return " ".join([verb, often, *rest] if verb in _AUXILIARIES else [often, verb, *rest])


def amount_in(variable: Variable) -> str:
    """Its name, if it is an amount that has no phrase of its own."""
    if variable.phrase:
        before, _, name = variable.phrase.partition("have a higher ")
        return "" if before else name
    return "" if variable.yes_no else variable.name


def is_counted(name: str) -> bool:
    noun = _head(name)
    plural = noun.endswith("s") and not noun.endswith(("ss", "us", "is", "ics"))
    return plural or name.startswith("number of ")


def is_or_are(name: str) -> str:
    return "are" if is_counted(name) and not name.startswith("number of ") else "is"


def _head(name: str) -> str:
    return head[1].casefold() if (head := _HEAD.search(name)) else ""


def _more(name: str, high: bool) -> str:
    if is_counted(name):
        return "more" if high else "fewer"
    if _head(name) in ("year", "date"):
        return "later" if high else "earlier"
    return "higher" if high else "lower"


def _amount_of(name: str, high: bool) -> str:
    more = _more(name, high)
    article = "" if is_counted(name) else "an " if more == "earlier" else "a "
    return f"{article}{more} {name.removeprefix('number of ')}"
