"""Which entities a hypothesis is tested on, and their rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Literal

from armchair.memory.records import (
    Association,
    Design,
    Entity,
    Part,
    Property,
    Registration,
    Sampling,
    Unmeasurable,
)
from armchair.memory.store import Store
from armchair.tools.cells.polling import variance
from armchair.tools.stats.association import Column, Frame, Levels, associate
from armchair.tools.stats.wordings import Answers, across_wordings

from .taught import allow_for_teaching
from .tested import Tested

# A user's table can have 100,000 rows; a test needs far fewer paid for.
MOST_ESTIMATED: dict[Part, int] = {"exploration": 200, "confirmation": 300}
MOST_CODED: dict[Part, int] = {"exploration": 4000, "confirmation": 6000}


def has_group(store: Store, prop: Property) -> bool:
    return store.find(Sampling, Sampling.id_for(prop.population_id, prop.id)) is not None


def members(
    store: Store, population_id: str, part: Part, props: Sequence[Property] | None = None
) -> list[Entity]:
    """The population's sample, with the group that was drawn for the first property to have one."""
    ids = member_ids(store, population_id, part, group_among(store, props or ()))
    return store.all(Entity, id=affordable(ids, part, props))


def group_among(store: Store, props: Sequence[Property]) -> Property | None:
    """Never two groups: pooling them would make two unrelated rare traits exclude each other."""
    return next((prop for prop in props if has_group(store, prop)), None)


def group_of(store: Store, design: Design) -> Property | None:
    """A group that was sought out would inflate a share, unless the share is within it."""
    within = [design.subgroup.property_id] if design.subgroup and design.subgroup.above else []
    return group_among(
        store, store.each(Property, design.column_ids if design.is_correlation else within)
    )


def member_ids(store: Store, population_id: str, part: Part, group: Property | None) -> list[str]:
    where = {"population_id": population_id, "part": part}
    groups = [None, group.id] if group else [None]
    return [id for each in groups for (id,) in store.fields(Entity, "id", group_id=each, **where)]


def affordable(ids: list[str], part: Part, props: Sequence[Property] | None) -> list[str]:
    """Ids are hashes, so this is a random sample, and the same one for every hypothesis."""
    if props is None or any(prop.costs_by_the_row for prop in props):
        return sorted(ids)[: MOST_ESTIMATED[part]]
    return sorted(ids)[: MOST_CODED[part]] if any(prop.question for prop in props) else ids


def entities_to_test(store: Store, design: Design, part: Part) -> list[Entity]:
    if part == "confirmation":
        return store.all(Entity, id=store.get(Registration, design.id).entity_ids)
    props = store.each(Property, design.column_ids)
    ids = member_ids(store, props[0].population_id, part, group_of(store, design))
    return store.all(Entity, id=affordable(ids, part, props))


def _one_of_each_cluster(entities: Sequence[Entity]) -> list[Entity]:
    """By their hashed ids, so at random."""
    chosen = {e.cluster or e.id: e for e in sorted(entities, key=lambda entity: entity.id)}
    return [entity for entity in entities if chosen[entity.cluster or entity.id] is entity]


class Sample(Tested):
    """With the statistics that can be made of it."""

    @classmethod
    def load(cls, store: Store, design: Design, entities: Sequence[Entity]) -> "Sample":
        props = {prop.id: prop for prop in store.each(Property, design.column_ids)}
        if not design.is_correlation:  # whose test alone can allow for clusters
            entities = _one_of_each_cluster(entities)
        cells = {id: store.cells(prop, entities) for id, prop in props.items()}
        if not design.is_correlation:  # whose test alone can allow for a lesson's noise
            cells = {id: store.as_asked(props[id], column) for id, column in cells.items()}
        clusters = {entity.id: entity.cluster for entity in entities if entity.cluster}
        return cls.of(design, props, [entity.id for entity in entities], cells, clusters)

    def ways(self) -> list["Sample"]:
        """Each test that must hold, on the same rows."""
        if not self.design.added_ids:
            return [self]
        return [replace(self, design=way, entity_ids=self.complete()) for way in self.design.ways]

    def frame(self, ids: Sequence[str] | None = None) -> Frame:
        ids = self.complete() if ids is None else ids
        design = self.design
        columns = design.exposure_id, design.outcome_id, *design.covariate_ids
        x, y, *covariates = (self.column(prop, ids) for prop in columns)
        return Frame(x, y, covariates, self.design.curved, self.clusters_of(ids))

    def associate(self, direction: Literal[-1, 1], levels: Levels) -> Association:
        frame = self.frame()
        if wordings := self.wordings():
            return across_wordings(frame, wordings, direction, levels)
        ids = self.complete()
        columns = [[self.cells[prop][id] for id in ids] for prop in self.design.measured_ids]
        return allow_for_teaching(associate(frame, direction, levels), frame, columns)

    def wordings(self) -> list[Answers]:
        """Of the complete rows, if the outcome is a survey's question."""
        outcome = self.props[self.design.outcome_id]
        ids = self.complete() if outcome.is_survey_question else []
        return [
            Answers(
                [r.expected or 0 for r in readings], fmean(variance(r, outcome) for r in readings)
            )
            for readings in zip(*(self.cells[outcome.id][id].readings for id in ids), strict=True)
        ]

    def require_answers(self) -> None:
        for id, cells in self.cells.items():
            missing = Counter(cell.state for cell in cells.values() if cell.measurement is None)
            if missing.total() * 2 > len(cells):
                counts = ", ".join(f"{count} {state}" for state, count in missing.most_common())
                raise Unmeasurable(
                    f"Most of the {len(cells)} cells of {self.props[id].label} are missing: "
                    f"{counts}."
                )

    def column(self, property_id: str, ids: Sequence[str]) -> Column:
        prop, known = self.props[property_id], self.known(property_id)
        return Column(prop.label, prop.kind, [known[id] for id in ids])
