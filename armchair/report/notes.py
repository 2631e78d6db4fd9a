"""What further looks, corrections and teaching added to a finding."""

from collections.abc import Iterator, Sequence

from armchair.agent.evidence.grading import Dossier
from armchair.agent.evidence.sizes import WEAKER
from armchair.memory.records import (
    ARTEFACT_CHECKS,
    Association,
    Challenge,
    Finding,
    Grounding,
    Lesson,
    Part,
    Population,
    Property,
    Sampling,
)
from armchair.memory.store import Store
from armchair.tools.frames.base import describe_frame
from armchair.tools.text.figures import figure, listed

from .evidence import told
from .terms import name_of_effect


def notes_on(
    store: Store, finding: Finding, dossier: Dossier, props: Sequence[Property]
) -> list[str]:
    first, last, design = dossier.deciding[0], dossier.deciding[-1], dossier.design
    assert design is not None
    population, grounding = store.get(Population, props[0].population_id), dossier.grounding
    notes = _further_looks(store, told(dossier.challenges), last.result)
    if last.result.ways:
        plain, adjusted = last.result.ways
        added = listed([prop.label for prop in props if prop.id in design.added_ids])
        notes.append(
            f"Plainly, r = {plain:.2f}; allowing for {added}, r = {adjusted:.2f}. It must hold "
            "both ways, so the weaker is given."
        )
    notes += _what_it_means(finding, population) if finding.grade != "not_found" else []
    notes += [grounding.coverage] if grounding else []
    if grounding and design.subgroup and props[-1].label in finding.estimates:
        notes.append("Who is in the subgroup is as the model estimates it, and was not checked.")
    if last.result != first.result:
        what, was = name_of_effect(finding.kind), figure(first.result.effect, finding.kind)
        notes.append(f"Revised: {what} was {was} before cells were corrected.")
    notes += _teaching(store, props, last.part, grounding) if design.is_correlation else []
    notes += [
        f'"{prop.label}" is whether the document says yes to "{prop.question}" Where it is silent, '
        "that may still be so."
        for prop in props
        if prop.mention
    ]
    notes += map(describe_frame, store.all(Sampling, population_id=population.id))
    return list(filter(None, notes))


def lesson_sentence(lesson: Lesson) -> str:
    where = f" among the {lesson.part} entities" if lesson.part else ""
    values = f"{lesson.teachers} of your values{where}"
    enough = " enough for a test" if lesson.part else ""
    outcome = (
        f"was taught by {values}, which brought it nearer to them"
        if lesson.used
        else f"is as the model answered, since {values} did not improve it{enough}"
    )
    return (
        f"{lesson.column} {outcome}. In cross-validation, {lesson.measure} is "
        f"{lesson.taught:z.2f} taught and {lesson.asked:z.2f} as asked."
    )


def _further_looks(store: Store, challenges: list[Challenge], result: Association) -> list[str]:
    """Those that it failed come first, and the controls that changed nothing share a line."""
    looks = [c for c in challenges if c.kind not in (*ARTEFACT_CHECKS, "knowledge", "earlier")]
    looks.sort(key=lambda look: look.passed is not False)
    harmless = [
        c
        for c in looks
        if c.kind == "control"
        and c.result
        and c.result.effect * result.direction >= WEAKER * abs(result.effect)
    ]
    if len(harmless) < 2:
        return [c.text for c in looks]
    labels = [prop.label for prop in store.each(Property, [c.property_ids[0] for c in harmless])]
    together = f"Still there after allowing for {listed(labels)}, one at a time."
    return [*(c.text for c in looks if c not in harmless), together]


def _what_it_means(finding: Finding, population: Population) -> Iterator[str]:
    """What a reader might otherwise take it to show."""
    if finding.kind == "types":
        yield (
            "Each trait was tested against having the other two of its type. A type may be one "
            "end of a spectrum, with no gap between it and the rest."
        )
    if finding.kind == "share" and not population.supplied and finding.estimates:
        yield f"The share is among the {population.name} that were drawn, who may not be typical."


def _teaching(
    store: Store, props: Sequence[Property], part: Part, grounding: Grounding | None
) -> list[str]:
    sharpened = [
        f"The checked values sharpened the other estimates of {error.column} for the correction. "
        f"In cross-validation they score {error.sharpened:.2f}, and as asked "
        f"{error.agreement if error.rank_r is None else error.rank_r:.2f}."
        for error in (grounding.errors if grounding else [])
        if error.sharpened is not None
    ]
    return sharpened + [
        lesson_sentence(lesson) + " The interval allows for how few they are." * lesson.used
        for prop in props
        if prop.supplied and prop.question
        for lesson in store.all(Lesson, property_id=prop.id, part=part)[-1:]
    ]
