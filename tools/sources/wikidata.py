"""Wikidata's statements as true values. A statement that is missing is never a "no"."""

import math
from dataclasses import dataclass

from armchair.memory.records import Entity, Property

from ..documents.spans import Spans, is_a_month, is_a_year
from ..progress import Reporter
from ..synonyms import Synonyms
from ..tasks import Once, map_limited
from ..text.dates import Moment, years_between
from ..text.names import spelling
from ..text.quantities import Unit, in_unit_of, unit_of, years_in
from ..text.words import key_words
from ..wikimedia.classes import terms
from ..wikimedia.client import Wikimedia
from ..wikimedia.linking import Linker, Peers
from ..wikimedia.statements import (
    Statement,
    best_ranked,
    in_force,
    moment_of,
    of_the_whole,
    value_of,
    year_of,
)
from .base import Absent, Evidence

NAME = "wikidata"
_SURVEYED = 8  # entities, whose statements show which fields the population has
_ROUNDING = 0.02  # two figures for one thing that differ by more are a dispute
_DATATYPES = ("time", "quantity", "wikibase-item")
_OF_DATES = {"year", "month", "date"}
_AWARD = "P166"
_SEX = "P21"  # it has one value, so another value is a "no"
_SEXES = {"Q6581072": {"female", "woman"}, "Q6581097": {"male", "man"}}
_NO_STATEMENT = Absent("Wikidata has no single statement for it, in a unit and year that fit")

Claims = dict[str, list[Statement]]


@dataclass(frozen=True)
class Field:
    id: str
    datatype: str
    names: list[str]  # its label, then its aliases


class Wikidata:
    name = NAME

    def __init__(
        self,
        client: Wikimedia,
        linker: Linker,
        peers: Peers,
        spans: Spans,
        synonyms: Synonyms,
        reporter: Reporter,
    ) -> None:
        self._client = client
        self._linker = linker
        self._peers = peers
        self._spans = spans
        self._synonyms = synonyms
        self._reporter = reporter
        self._claims = Once[Claims](most_kept=64)
        self._fields = Once[list[Field]]()
        self._mapped = Once[Field | None]()

    async def may_hold(self, entity: Entity, prop: Property) -> bool:
        is_dated = is_a_year(prop) or is_a_month(prop) or await self._spans.of(prop)
        return bool(is_dated or await self._field_for(prop, entity))

    async def look_up(self, entity: Entity, prop: Property) -> Evidence | Absent:
        if not await self.may_hold(entity, prop):
            return Absent("Wikidata has no field for this column")
        link = await self._linker.link(entity)
        if link is None:
            return Absent("no item is surely this entity")
        claims = await self._claims_of(link.item)
        found = await self._between_dates(entity, prop, claims)
        if is_a_year(prop) or is_a_month(prop):
            moment, quote = await self._date(entity, prop, claims)
            if moment and (moment.month or not is_a_month(prop)):
                found = moment.month if is_a_month(prop) else moment.year, quote
        elif found is None and (field := await self._field_for(prop, entity)):
            found = await self._value(prop, field, claims.get(field.id, []))
        if found is None or not (isinstance(found[0], str) or prop.admits(found[0])):
            return _NO_STATEMENT
        address = f"https://www.wikidata.org/wiki/{link.item}"
        return Evidence(*found, address, credit=f'"{link.title or entity.name}", Wikidata, CC0')

    async def _between_dates(
        self, entity: Entity, prop: Property, claims: Claims
    ) -> tuple[float | str, str] | None:
        if (span := await self._spans.of(prop)) is None:
            return None
        (start, first), (end, second) = [await self._date(entity, part, claims) for part in span]
        if not (start and end) or end.year < start.year:
            return None
        return years_between(start, end), f"{first}; {second}"

    async def _date(
        self, entity: Entity, prop: Property, claims: Claims
    ) -> tuple[Moment | None, str]:
        """From a field of dates, or else from the one award that the column's name spells out."""
        if field := await self._field_for(prop, entity):
            moment = _moment(claims.get(field.id, []))
            return moment, f"{field.names[0]}: {moment}"
        wanted = key_words(prop.label) - _OF_DATES
        award = wanted - {"first"}
        received = [s for s in claims.get(_AWARD, []) if s["rank"] != "deprecated" and value_of(s)]
        names = await terms(self._client, sorted({value_of(each)["id"] for each in received}))
        won = {
            (year_of(each), name)
            for each in received
            if len(award) > 1 and award <= key_words(name := names[value_of(each)["id"]][0])
        }
        dated = sorted((year, name) for year, name in won if year)
        if not dated or len(dated) < len(won) or (len(won) > 1 and award == wanted):
            return None, ""
        return Moment(dated[0][0]), f"award received: {dated[0][1]} ({dated[0][0]})"

    async def _value(
        self, prop: Property, field: Field, statements: list[Statement]
    ) -> tuple[float | str, str] | None:
        label = field.names[0]
        current = in_force(statements, [int(year) for year in years_in(prop.question)])
        if prop.kind == "binary" and field.id != _SEX:
            current = best_ranked(statements)
            if current and all(each["mainsnak"]["snaktype"] == "novalue" for each in current):
                return 0, f"{label}: no value"
        known = [each for each in current if value_of(each)]
        if field.datatype == "quantity":
            return await self._quantity(prop, label, known)
        ids = sorted({value_of(each)["id"] for each in known})
        names = await terms(self._client, ids)
        quote = f"{label}: {', '.join(each[0] for each in names.values())}"
        if field.id == _SEX and prop.kind == "binary":
            sex = _SEXES.get(ids[0]) if len(ids) == 1 else None
            return (float(bool(sex & key_words(prop.label))), quote) if sex else None
        if prop.kind == "binary":
            return (1, quote) if ids else None
        spellings = {spelling(name) for each in names.values() for name in each}
        levels = [level for level in prop.levels if spelling(level) in spellings]
        return (levels[0], quote) if len(levels) == 1 else None

    async def _quantity(
        self, prop: Property, label: str, statements: list[Statement]
    ) -> tuple[float | str, str] | None:
        found = []
        for statement in statements:
            quantity = value_of(statement)
            amount, item = float(quantity["amount"]), quantity["unit"].rpartition("/")[2]
            stated = "" if item == "1" else (await terms(self._client, [item]))[item][0]
            unit = _unit(stated)
            if unit and (value := in_unit_of(prop, amount, unit, "")) is not None:
                when = f" ({year})" if (year := year_of(statement)) else ""
                found.append((value, f"{label}: {amount:,.15g} {stated}".strip() + when))
        if found and all(math.isclose(v, found[0][0], rel_tol=_ROUNDING) for v, _ in found):
            return found[0]
        return None

    async def _claims_of(self, item: str) -> Claims:
        async def fetch() -> Claims:
            records = await self._client.wikidata("wbgetentities", ids=item, props="claims")
            return {
                id: s for each in records.values() for id, s in dict(each.get("claims", {})).items()
            }

        return await self._claims.get(item, fetch)

    async def _field_for(self, prop: Property, entity: Entity) -> Field | None:
        population_id = entity.population_id
        return await self._mapped.get((prop.id, population_id), lambda: self._map(prop, entity))

    async def _map(self, prop: Property, entity: Entity) -> Field | None:
        population_id = entity.population_id
        fields = await self._fields.get(population_id, lambda: self._survey(population_id))
        datatype = "wikibase-item" if prop.kind in ("binary", "category") else "quantity"
        datatype = "time" if is_a_year(prop) or is_a_month(prop) else datatype
        fields = [field for field in fields if field.datatype == datatype]
        wanted = key_words(prop.label) - _OF_DATES - {"is", "was"}
        if prop.kind == "binary" and any(wanted <= names for names in _SEXES.values()) and wanted:
            fields = [field for field in fields if field.id == _SEX]
            chosen = fields
        else:
            chosen = _named(fields, wanted, slice(1)) or _named(fields, wanted, slice(None))
        # "Is from a poor country" is near "country", but having one does not answer it.
        if not chosen and prop.kind != "binary":
            index = await self._synonyms.find(prop.label, [field.names[0] for field in fields])
            chosen = [] if index is None else [fields[index]]
        if len(chosen) != 1:
            return None
        self._reporter.note(f'Wikidata\'s "{chosen[0].names[0]}" stands for {prop.label}.')
        return chosen[0]

    async def _survey(self, population_id: str) -> list[Field]:
        entities = self._peers(population_id)[1][: 3 * _SURVEYED]
        links = [link for link in await map_limited(self._linker.link, entities, 8) if link]
        datatypes = {
            id: statements[0]["mainsnak"].get("datatype")
            for link in links[:_SURVEYED]
            for id, statements in (await self._claims_of(link.item)).items()
            if statements
        }
        usable = {id: kind for id, kind in sorted(datatypes.items()) if kind in _DATATYPES}
        names = await terms(self._client, list(usable))
        return [Field(id, datatype, names.get(id, [id])) for id, datatype in usable.items()]


def _named(fields: list[Field], wanted: set[str], names: slice) -> list[Field]:
    return [
        field
        for field in fields
        if wanted and any(key_words(name) - _OF_DATES == wanted for name in field.names[names])
    ]


def _moment(statements: list[Statement]) -> Moment | None:
    """Where two dates stand, as in two calendars, only what they agree on."""
    standing = of_the_whole(best_ranked(statements))
    moments = {moment_of(v) for each in standing if (v := value_of(each))} - {None}
    years = {moment.year for moment in moments if moment}
    dated = [moment for moment in moments if moment and moment.month]
    if len(years) != 1:
        return None
    return dated[0] if len(dated) == 1 else Moment(years.pop())


def _unit(label: str) -> Unit | None:
    """None for a unit that is not understood, which must not pass for a plain count."""
    unit = unit_of(label.replace("United States dollar", "dollar").replace("annum", "year"))
    return unit if unit.kind or not label else None
