"""Check a probability sample of the confirmation entities against sources, and correct the test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from armchair.memory.records import (
    ECHO,
    Cell,
    Challenge,
    CheckPlan,
    Design,
    Entity,
    Finding,
    Grounding,
    Hypothesis,
    Lookup,
    Property,
    SourceUnavailable,
    StateProducts,
    Unmeasurable,
    stable_id,
)
from armchair.memory.store import Store
from armchair.tools.cells.asker import Asker
from armchair.tools.cells.filler import Fillers
from armchair.tools.progress import Reporter
from armchair.tools.sheets.sheet import some
from armchair.tools.sources.base import Absent, Evidence, Source
from armchair.tools.stats.debias import FEWEST_CHECKED
from armchair.tools.tasks import map_limited

from ..evidence.by_hand import findings_of, look_at_labels
from ..evidence.challenges import Challenger
from ..evidence.checks import Checking
from ..evidence.grading import NEAR_MISS, is_worth_checking, publish
from ..evidence.labels import Labelling, codes_of
from ..evidence.sizing import correct_size
from ..evidence.taught import products_id, state_products
from ..evidence.testing import latest_test
from ..faults import recording_faults
from ..settings import Settings
from .knowledge import doubt_from_checks

_OTHER_CHECKS = (
    "The same reader on the same text cannot disagree with itself. To check it, give --check a "
    "table of true values, other documents or wikidata, or check cells yourself in `armchair view`."
)
_TRIAL = 15  # if the sources hold none of a column's first cells, the rest are not paid for


@dataclass(frozen=True)
class SourceCheck:
    store: Store
    asker: Asker
    fillers: Fillers
    sources: Sequence[Source]
    reporter: Reporter
    settings: Settings

    async def catch_up(self) -> None:
        """For sources that were added, or were down, since a finding was made."""
        may_be_new = self.sources or self.settings.random_labels
        for id, p in self.store.fields(Finding, "id", "p") if may_be_new else ():
            if p is not None:
                with recording_faults(self.store, id):
                    await self.check(id)
                publish(self.store, id)

    async def check(self, id: str, below: float = NEAR_MISS) -> None:
        store = self.store
        self._against_labels(id)
        confirmation = latest_test(store, id, "confirmation") if self.sources else None
        if (
            confirmation is None
            or not is_worth_checking(store, confirmation, below)
            or store.count(Grounding, hypothesis_id=id)
        ):
            return
        problem = ""
        try:
            await self._correct(Checking(store, id))
        except (SourceUnavailable, Unmeasurable) as reason:
            problem = f"Not checked. {_only_echoes(self.store, id) or reason}"
            self.reporter.note(f"  {id}: {problem}")
        for grounding in store.top(Grounding, "seq", 1, hypothesis_id=id):
            store.add(*filter(None, [doubt_from_checks(Challenger(store, id), grounding)]))
        if problem or store.count(Challenge, hypothesis_id=id, kind="sources"):
            store.add(Challenger(store, id).record("sources", None, problem))

    def _against_labels(self, id: str) -> None:
        """Those that came with the user's texts, or were given while the run went on."""
        store = self.store
        for prop in codes_of(store):
            labelled = store.count(Cell, property_id=prop.id, state="checked")
            if labelled and id in findings_of(store, prop.id):
                look_at_labels(store, id, Labelling.load(store, prop), at_once=True)

    async def _correct(self, checking: Checking) -> None:
        complete = checking.sample.complete()
        if not any(map(checking.estimated, complete)):
            return
        entities = {entity.id: entity for entity in self.store.all(Entity, id=complete)}
        if checking.plan is None:
            lacking = {
                id: await self._lack(entities[id], checking.estimated(id)) for id in complete
            }
            frame = [id for id, why in lacking.items() if not why]
            gaps = _gaps({entities[id].name: why for id, why in lacking.items() if why})
            if not frame and len(whys := set(lacking.values())) == 1:
                gaps = f"No {whys.pop()} for any."
            if len(frame) < FEWEST_CHECKED:
                raise Unmeasurable(
                    f"The sources hold every column for {len(frame)} of its {len(complete)} "
                    f"entities, and a correction needs {FEWEST_CHECKED}. {gaps}".strip()
                )
            if gaps:
                self.reporter.note(f"  {checking.design.id}: {gaps}")
            is_a_row = self.store.get(Hypothesis, checking.design.id).sweep_id
            limit = self.settings.checks_of_a_row if is_a_row else self.settings.checks
            checking.draw(frame, limit, self.settings.seed, by_hand=False)
        source = ", ".join(each.name for each in self.sources)
        waiting = checking.progress(source).waiting
        for prop in {prop.id: prop for _, prop in waiting}.values():
            wanted = [entities[id] for id, each in waiting if each.id == prop.id]
            await self._look_up_column(prop, wanted, source)
            missed = self.store.fields(
                Lookup, "entity_id", "note", property_id=prop.id, source=source, found=False
            )
            missed = [(e, why) for e, why in missed if e in entities and why != ECHO]
            reasons = {entities[e].name: f"{prop.label} ({why})" for e, why in missed}
            if reasons:
                self.reporter.note(f"  {checking.design.id}: {_gaps(reasons)}")
        await self._keep_states(checking, entities)
        progress = checking.progress(source)
        self.store.add(checking.correct(progress.settled, progress.truth))
        correct_size(self.store, checking.design.id)

    async def _keep_states(self, checking: Checking, entities: dict[str, Entity]) -> None:
        """So that the checked values can sharpen the other estimates, now and in any revision."""
        for prop, cells in checking.estimates():
            if self.store.count(StateProducts, id=products_id(cells)):
                continue
            rows = [entities[cell.entity_id] for cell in cells]
            if (states := await self.fillers.of(prop).hidden_states(prop, rows)) is not None:
                self.store.add(state_products(cells, states))

    async def _lack(self, entity: Entity, props: list[Property]) -> str:
        """Why the sources cannot check the entity, or nothing if they may."""
        for prop in props:
            if why := self.fillers.of(prop).why_uncheckable(prop):
                return f"{prop.label} ({why})"
            if not any([await source.may_hold(entity, _as_asked(prop)) for source in self.sources]):
                result = await self.sources[0].look_up(entity, _as_asked(prop))
                return (
                    f"{prop.label} ({result.reason})" if isinstance(result, Absent) else prop.label
                )
        return ""

    async def _look_up_column(self, prop: Property, entities: list[Entity], source: str) -> None:
        unsaved: list[Cell | Lookup] = []

        async def look_up(entity: Entity) -> None:
            unsaved.extend(await self._look_up(entity, prop, source))
            advance(1)

        def tried() -> list[tuple[bool, str]]:
            return self.store.fields(Lookup, "found", "note", property_id=prop.id, source=source)

        with self.reporter.task(f"Checking {prop.label}", len(entities)) as advance:
            trial = max(_TRIAL - len(tried()), 0)
            for batch in (entities[:trial], entities[trial:]):
                results = tried()
                if len(results) >= _TRIAL and not any(
                    found or why == ECHO for found, why in results
                ):
                    why = Counter(note for _, note in results).most_common(1)[0][0]
                    raise Unmeasurable(
                        f"The sources gave none of {len(results)} cells of {prop.label}: {why}."
                    )
                try:
                    await map_limited(look_up, batch, self.asker.gateway.concurrency)
                finally:
                    self.store.add(*unsaved)
                    unsaved.clear()

    async def _is_an_echo(self, entity: Entity, prop: Property, evidence: Evidence) -> bool:
        """The model read it, and from the text that its estimate came from."""
        if evidence.call_id is None:
            return False
        filler = self.fillers.of(_as_asked(prop))
        return await filler.is_an_echo(entity, prop, evidence.quote, evidence.address)

    async def _look_up(self, entity: Entity, prop: Property, source: str) -> list[Cell | Lookup]:
        """The first source that holds the value. One that is down does not stop the next."""
        id = stable_id(entity.id, prop.id, source)
        lookup = Lookup(id=id, entity_id=entity.id, property_id=prop.id, source=source, found=False)
        down = None
        for each in self.sources:
            try:
                result = await each.look_up(entity, _as_asked(prop))
            except SourceUnavailable as error:
                down = error
                continue
            if isinstance(result, Evidence) and await self._is_an_echo(entity, prop, result):
                quote = {"quote": result.quote, "address": result.address, "credit": result.credit}
                lookup = lookup if lookup.note == ECHO else lookup.but(note=ECHO, **quote)
            elif isinstance(result, Evidence):
                cell = Cell(
                    id=id,
                    entity_id=entity.id,
                    property_id=prop.id,
                    origin="source",
                    state="checked",
                    quote=result.quote,
                    address=result.address,
                    credit=result.credit,
                    call_id=result.call_id,
                    **{"label" if prop.kind == "category" else "value": result.answer},
                )
                return [cell, lookup.but(found=True)]
            elif lookup.note != ECHO:
                lookup = lookup.but(note=result.reason)
                if page := result.nearest:
                    lookup = lookup.but(quote=page.text, address=page.address, credit=page.credit)
        if down:
            raise down
        return [lookup]


def _only_echoes(store: Store, id: str) -> str:
    """What to say if the sources held little but the sentences that the cells were read from."""
    if (plan := store.find(CheckPlan, id)) is None:
        return ""
    drawn, columns = plan.frame[: plan.looks[-1]], store.get(Design, id).measured_ids
    notes = store.fields(Lookup, "note", entity_id=drawn, property_id=columns)
    stated = notes.count((ECHO,))
    said = f"For {stated} of {len(notes)} sampled cells, a sentence states the value."
    return f"{said} {_OTHER_CHECKS}" if stated else ""


def _as_asked(prop: Property) -> Property:
    """Estimates that came with the user's table have only their header."""
    return prop if prop.question else prop.but(question=f"What is its {prop.label}?")


def _gaps(reasons: dict[str, str]) -> str:
    return " ".join(
        f"No {why} for: {some(sorted(name for name in reasons if reasons[name] == why), 20)}."
        for why, _ in Counter(reasons.values()).most_common(3)
    )
