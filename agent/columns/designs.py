"""A plan's test, on the columns that were found for it; and a design as the plan behind it."""

from collections.abc import Sequence

from armchair.memory.records import (
    DIRECTIONS,
    Design,
    Entity,
    Hypothesis,
    InputError,
    Plan,
    PlannedColumn,
    PlannedExplanation,
    PlannedPopulation,
    PlannedSubgroup,
    Population,
    Property,
    Registration,
    RunInfo,
    Subgroup,
    Sweep,
    SweepPlan,
    Unmeasurable,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.synonyms import Synonyms

from ..evidence.trends import is_year
from ..named_design import subgroup_of
from ..subjects.base import Subjects
from .drafts import Measure


async def design_of(
    synonyms: Synonyms, subjects: Subjects, id: str, plan: Plan, measures: Sequence[Measure]
) -> Design:
    """There is a measure for each of the plan's columns."""
    props = [measure.prop for measure in measures]
    if repeated := next((prop for prop in props if props.count(prop) > 1), None):
        raise Unmeasurable(f"Two of its columns measure one thing: {repeated.label}.")
    subgroup = _subgroup(plan.subgroup, measures[-1]) if plan.subgroup else None
    if plan.test == "types":
        return Design.of_types(id, [p.id for p in props[: len(plan.traits)]], subgroup=subgroup)
    if plan.test == "share":
        if props[0].kind not in ("binary", "category"):
            raise Unmeasurable(f"A share is of a yes or no, and {props[0].label} is an amount.")
        turned, level = measures[0].pole == -1, plan.level or None
        threshold = 1 - plan.share if turned else plan.share
        design = Design.of_share(id, props[0].id, plan.sign, level=level, subgroup=subgroup)
        return design.but(threshold=threshold, direction=-plan.sign if turned else plan.sign)
    x, y = sorted(props[:2], key=lambda prop: not subjects.can_explain(prop.id))
    if not (subjects.can_explain(x.id) and subjects.can_be_explained(y.id)):
        raise Unmeasurable("In a survey, one side must be a trait and the other an answer.")
    reworded = any(not column.name for column in plan.columns[:2]) and not y.is_survey_question
    if reworded and x.kind == y.kind and await synonyms.find(x.label, [y.label]) is not None:
        raise Unmeasurable(f"Both sides measure one thing: {x.label}.")
    return Design(
        id=id,
        kind="trend" if is_year(x) else "association",
        exposure_id=x.id,
        outcome_id=y.id,
        direction=plan.sign * (measures[0].pole or 0) * (measures[1].pole or 0),
        covariate_ids=[prop.id for prop in props[2 : 2 + len(plan.covariates)]],
        subgroup=subgroup,
    )


def plan_of(store: Store, design: Design) -> Plan:
    """With every column spelled out, so that it can be edited and tested by itself."""
    hypothesis = store.get(Hypothesis, design.id)
    population, own = store.get(Population, hypothesis.population_id), design.ways[0]
    columns = [_spelled_out(store, prop) for prop in store.each(Property, own.measured_ids)]
    plan = (hypothesis.plan or Plan()).but(
        claim=hypothesis.claim,
        population=_planned(population),
        test=design.kind,
        direction=DIRECTIONS[design.direction],
    )
    if group := design.subgroup:
        prop = store.get(Property, group.property_id)
        condition = f"{'>' if group.above else '<='}{group.split:.12g}"
        if prop.kind in ("binary", "category"):
            condition = f"={group.level or ('yes' if group.above else 'no')}"
        plan = plan.but(
            subgroup=PlannedSubgroup(column=_spelled_out(store, prop), condition=condition)
        )
    if design.kind == "share":
        return plan.but(outcome=columns[0], share=design.threshold, level=design.level or "")
    if design.kind == "types":
        return plan.but(traits=columns)
    return plan.but(exposure=columns[0], outcome=columns[1], covariates=columns[2:])


def plan_of_a_sweep(store: Store, sweep: Sweep) -> SweepPlan:
    explanations = []
    for row in store.all(Hypothesis, sweep_id=sweep.id):
        design = store.get(Design, row.id)
        prop, tested = store.get(Property, design.exposure_id), store.get(Registration, row.id)
        explanation = PlannedExplanation(
            **vars(_spelled_out(store, prop)),
            direction=DIRECTIONS[design.direction],
            explored=not store.count(Entity, id=tested.entity_ids, part="exploration"),
        )
        explanations.append(explanation.model_dump(exclude_defaults=True))
    return SweepPlan(
        question=store.get(RunInfo, "run").question,
        population=_planned(store.get(Population, sweep.population_id)),
        outcome=_spelled_out(store, store.get(Property, sweep.outcome_id)),
        explanations=explanations,
        covariates=[prop.name for prop in store.each(Property, sweep.covariate_ids)],
    )


def _planned(population: Population) -> PlannedPopulation:
    return PlannedPopulation(
        plural=population.name, singular=population.singular, realm=population.realm
    )


def _spelled_out(store: Store, prop: Property) -> PlannedColumn:
    if not prop.question:
        return PlannedColumn(name=prop.name)
    variable = next(iter(store.all(Variable, property_id=prop.id, pole=1)), None)
    said = {"phrase": variable.phrase, "opposite": variable.opposite} if variable else {}
    if prop.indicators:
        return PlannedColumn(name=prop.label, indicators=prop.indicators, **said)
    fields = prop.model_dump(include={"kind", "question", "unit", "min", "max", "levels"})
    fields |= {"phrases": prop.phrases, "examples": prop.examples}
    return PlannedColumn(name=prop.label, **fields, **said)


def _subgroup(planned: PlannedSubgroup, measure: Measure) -> Subgroup:
    try:
        group = subgroup_of(planned.condition, measure.prop)
    except InputError as reason:
        raise Unmeasurable(str(reason)) from None
    if measure.prop.kind == "binary" and planned.column.phrase and group.above:
        return group.but(description=f"that {planned.column.phrase}", above=measure.pole != -1)
    return group
