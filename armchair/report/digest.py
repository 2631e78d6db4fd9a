"""The run in one minute: the memo, and the lists that it is made from."""

from collections.abc import Iterator, Sequence

from armchair.agent.evidence.sentences import predicate
from armchair.memory.records import (
    MOST_PEOPLE_COUNTED,
    SUPPORTED,
    Finding,
    Hypothesis,
    Record,
    RunInfo,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.stats.discovery import rows_needed
from armchair.tools.text.figures import listed

from .account import Account
from .report import Report
from .tally import BY_WHOM

_BEST = 5
_OTHERS = 3
_IN_THE_ANSWER = 8
_TRAITS_NAMED = 4
_NOTES = 2


class Line(Record):
    text: str
    finding: Account | None = None  # which it links to
    detail: str = ""  # if it has one, the text is the finding's headline

    def __str__(self) -> str:
        if self.finding is None:
            return self.text
        grade = f"[{self.finding.grade}] " * bool(self.detail)
        return f"{grade}{self.text} ({self.finding.id})" + f"\n     {self.detail}".rstrip()


class Passage(Record):
    title: str
    lines: list[Line]


class Item(Record):
    finding: Account
    advice: str = ""


class Digest(Record):
    tested: int
    confirmations: int
    memo: list[Passage]  # the lists below, as they are told to a reader
    best: list[Item]
    ruled_out: list[Item]
    needs_a_person: list[Item]
    collect_next: list[Item]

    def __str__(self) -> str:
        passages = ("\n  ".join([each.title, *map(str, each.lines)]) for each in self.memo)
        return "\n\n".join(passages) or "No findings."


def digest(report: Report) -> Digest:
    store = report.store

    def top(count: int, **where: object) -> list[Finding]:
        found = store.top(Finding, "score", count, verdict=["", "accepted"], **where)
        return [finding for finding in found if finding.score]

    lists = [
        _asked(store),
        top(_IN_THE_ANSWER, grade=list(SUPPORTED)),
        top(_OTHERS, grade="lead"),
        top(_OTHERS, grade="estimated"),
        top(_OTHERS, grade="simulated"),
        top(_OTHERS, ruled_out=True) + top(_OTHERS, grade="artefact"),
        top(1, grade="unmeasurable"),
    ]
    accounts = {each.id: each for each in report.accounts([f for some in lists for f in some])}
    asked, best, leads, unchecked, simulated, ruled_out, unmeasured = (
        [accounts[finding.id] for finding in some] for some in lists
    )
    to_collect = [
        Item(finding=f, advice=_study(f))
        for f in unchecked + simulated + leads
        if f.is_correlation and f.estimates
    ][:_OTHERS]
    return Digest(
        tested=report.tally.tested,
        confirmations=report.tally.confirmations,
        memo=_memo(report, asked, best, leads, ruled_out, to_collect),
        best=[Item(finding=f, advice=f.why) for f in best[:_BEST]],
        ruled_out=[Item(finding=f, advice=f.summary) for f in ruled_out],
        needs_a_person=[
            *(Item(finding=f, advice="Check its cells: it rests on estimates.") for f in unchecked),
            *(Item(finding=f, advice=f.summary) for f in leads + unmeasured),
        ][:_BEST],
        collect_next=to_collect,
    )


def _memo(
    report: Report,
    asked: list[Account],
    best: list[Account],
    leads: list[Account],
    ruled_out: list[Account],
    to_collect: list[Item],
) -> list[Passage]:
    """Each finding's headline stands once."""

    def in_full(finding: Account) -> Line:
        said = [finding.summary, report.examples(finding), *finding.notes[:_NOTES]]
        return Line(text=finding.claim, finding=finding, detail=" ".join(filter(None, said)))

    if not (count := report.tally.grades.total()):
        return []
    answer = [line for f in asked for line in (Line(text=f.answer, finding=f), in_full(f))]
    answer = answer or list(_drivers(report.store, best or leads))
    behind, against = ([f for f in some if f not in asked] for some in (best + leads, ruled_out))
    passages = {
        "The answer so far": answer + [Line(text=report.tally.sentence)] * (count > len(asked)),
        "Best findings" if best else "Leads": list(map(in_full, behind[:_OTHERS])),
        "Ruled out": [Line(text=f.claim, finding=f, detail=f.summary) for f in against[:_OTHERS]],
        "How far to trust it": [Line(text=text) for text in report.track_record],
        "What to collect next": [Line(text=i.advice, finding=i.finding) for i in to_collect[:2]],
    }
    return [Passage(title=title, lines=lines) for title, lines in passages.items() if lines]


def _asked(store: Store) -> list[Finding]:
    """The test of the run's own question, if that is a claim."""
    own = store.top(Hypothesis, "seq", 1, claim=store.get(RunInfo, "run").question)
    return store.all(Finding, id=[each.id for each in own])


def _drivers(store: Store, best: Sequence[Account]) -> Iterator[Line]:
    """For a question about one outcome, what goes with it."""
    for aim in store.all(Variable, asked_about=True)[-1:]:
        for grade, by_whom in (
            BY_WHOM | {"lead": "as leads, which the model may not know"}
        ).items():
            sides: dict[str, list[str]] = {"more": [], "less": []}
            first = None
            for finding in (f for f in best if f.grade == grade and f.kind == "association"):
                pair = {p.id: p for p in (finding.exposure, finding.outcome) if p}
                if not (finding.effect and pair.pop(aim.property_id or "", None)):
                    continue
                if (other := next(iter(pair.values()))).kind != "category":
                    variable, first = store.all(Variable, property_id=other.id)[0], first or finding
                    up = finding.effect * aim.pole * variable.pole > 0
                    sides["more" if up else "less"].append(predicate(variable))
            said = [
                f"{way} often {listed(own[:_TRAITS_NAMED])}" for way, own in sides.items() if own
            ]
            if first:
                subject = f"{by_whom.capitalize()}, {first.population} that {predicate(aim)}"
                yield Line(text=f"{subject} {'; and '.join(said)}.", finding=first)


def _study(finding: Finding) -> str:
    # More simulated people make the effect no surer.
    known = min(finding.n, MOST_PEOPLE_COUNTED) if finding.simulated else finding.n
    rows = rows_needed(finding.effect or 0, known)
    size = f"about {max(round(rows, -1), 20):,.0f}" if rows < 10_000 else "very many"
    sides = " and ".join(f'"{label}"' for label in finding.estimates)
    whom = f"{size} {'real ' * finding.simulated}{finding.population}"
    return f"Measure {sides} for {whom}, which has a 90% chance of showing it if it is real."
