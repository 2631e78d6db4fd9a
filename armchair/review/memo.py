"""What a reader is told first. Every name and number is from the store, and no model writes any."""

from collections import Counter
from collections.abc import Iterator, Sequence

from armchair.agent.evidence.sentences import listed, predicate
from armchair.memory.records import (
    SUPPORTED,
    Challenge,
    Finding,
    Hypothesis,
    Record,
    RunInfo,
    Variable,
)
from armchair.memory.store import Store

from .examples import examples_sentence
from .track_record import track_record

_BEHIND_IT = 3
_NAMED = 4
_BY_WHOM = {
    "checked": "by the sources",
    "observed": "in your table",
    "estimated": "by the model's estimates alone",
    "simulated": "in the model's picture of people",
}
_AS_LEADS = {"lead": "as leads, which the model may not know"}


class Line(Record):
    text: str
    finding: Finding | None = None  # which it links to
    detail: str = ""  # if it has one, the text is the finding's headline


class Passage(Record):
    title: str
    lines: list[Line]


def memo(
    store: Store,
    best: Sequence[Finding],
    leads: Sequence[Finding],
    ruled_out: Sequence[Finding],
    to_collect: Sequence[tuple[Finding, str]],
) -> list[Passage]:
    """Each finding's headline stands once."""
    if not store.count(Finding):
        return []
    asked = _asked(store)
    behind = [each for each in (*best, *leads) if each != asked][:_BEHIND_IT]
    answer = [
        *_answer_to(store, asked),
        *_drivers(store, [] if asked else best or leads),
        *_tally(store),
    ]
    passages = {
        "The answer so far": answer,
        "Best findings" if best else "Leads": [_in_full(store, finding) for finding in behind],
        "Ruled out": [
            Line(text=f.claim, finding=f, detail=f.summary) for f in ruled_out if f != asked
        ][:_BEHIND_IT],
        "How far to trust it": [Line(text=text) for text in track_record(store)],
        "What to collect next": [Line(text=text, finding=f) for f, text in to_collect[:2]],
    }
    return [Passage(title=title, lines=lines) for title, lines in passages.items() if lines]


def _asked(store: Store) -> Finding | None:
    """The test of the run's own question, if that is a claim."""
    own = store.top(Hypothesis, "seq", 1, claim=store.get(RunInfo, "run").question)
    return store.find(Finding, own[0].id) if own else None


def _answer_to(store: Store, asked: Finding | None) -> Iterator[Line]:
    if asked is None:
        return
    is_open = asked.undecided or (asked.p is None and not asked.ruled_out)
    whose = (
        "checked values"
        if asked.share_checked
        else "the model's estimates"
        if asked.estimates
        else "your table"
    )
    verdict = {
        "lead": "Perhaps, but it is only a lead.",
        "artefact": "It seems so only by an artefact.",
        "unmeasurable": "It could not be measured.",
        "not_found": "It is undecided." if is_open else f"No, by {whose}.",
    }.get(asked.grade, f"It holds, by {whose}.")
    if asked.grade in SUPPORTED and store.count(
        Challenge, hypothesis_id=asked.id, kind="control", passed=False
    ):
        verdict = f"It shows in {whose}, but something else may explain it."
    yield Line(text=verdict, finding=asked)
    yield _in_full(store, asked)


def _drivers(store: Store, best: Sequence[Finding]) -> Iterator[Line]:
    """For a question about one outcome, what goes with it."""
    for aim in store.all(Variable, asked_about=True)[-1:]:
        for grade, by_whom in (_BY_WHOM | _AS_LEADS).items():
            sides: dict[bool, list[str]] = {True: [], False: []}
            own = [f for f in best if f.grade == grade and f.kind == "association" and f.effect]
            first = None
            for finding in own:
                pair = {p.id: p for p in (finding.exposure, finding.outcome) if p}
                if (
                    pair.pop(aim.property_id or "", None)
                    and (other := next(iter(pair.values()))).kind != "category"
                ):
                    variable = store.all(Variable, property_id=other.id)[0]
                    first = first or finding
                    sides[(finding.effect or 0) * aim.pole * variable.pole > 0].append(
                        predicate(variable)
                    )
            said = [
                f"{'more' if up else 'less'} often {listed(traits[:_NAMED])}"
                for up, traits in sides.items()
                if traits
            ]
            if first:
                subject = f"{by_whom.capitalize()}, {first.population} that {predicate(aim)}"
                text = f"{subject} {'; and '.join(said)}."
                yield Line(text=text, finding=first)


def _tally(store: Store) -> Iterator[Line]:
    grades = Counter[str](dict(store.rows("SELECT grade, count(*) FROM findings GROUP BY 1")))
    tested = grades.total() - grades["unmeasurable"]
    held = [f"{grades[g]:,} held {whom}" for g, whom in _BY_WHOM.items() if grades[g]]
    leads = [f"{grades['lead']:,} {'is a lead' if grades['lead'] == 1 else 'are leads'}"] * bool(
        grades["lead"]
    )
    outcome = listed((held or ["none held"]) + leads)
    if tested > 1:
        yield Line(text=f"Of {tested:,} hypotheses tested, {outcome}.")


def _in_full(store: Store, finding: Finding) -> Line:
    said = [finding.summary, examples_sentence(store, finding), *_telling(store, finding)]
    return Line(text=finding.claim, finding=finding, detail=" ".join(filter(None, said)))


def _telling(store: Store, finding: Finding) -> list[str]:
    """Its notes, less the exceptions, which the examples give afresh."""
    exceptions = {
        text
        for (text,) in store.fields(Challenge, "text", hypothesis_id=finding.id, kind="exceptions")
    }
    return [note for note in finding.notes if note not in exceptions][:2]
