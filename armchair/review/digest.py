"""The run in one minute. Every number comes from the store, and no model writes any of it."""

from armchair.memory.records import MOST_PEOPLE_COUNTED, SUPPORTED, Finding, Record
from armchair.memory.store import Store
from armchair.tools.stats.discovery import rows_needed

from .memo import Passage, memo

_BEST = 5
_OTHERS = 3
_IN_THE_ANSWER = 8


class Item(Record):
    finding: Finding
    advice: str = ""


class Digest(Record):
    tested: int
    confirmations: int
    memo: list[Passage]  # the lists below, as they are told to a reader
    best: list[Item]
    ruled_out: list[Item]
    needs_a_person: list[Item]
    collect_next: list[Item]


def digest(store: Store) -> Digest:
    def top(count: int, **where: object) -> list[Finding]:
        return [
            f
            for f in store.top(Finding, "score", count, verdict=["", "accepted"], **where)
            if f.score
        ]

    unchecked = top(_OTHERS, grade="estimated")
    undecided = top(_OTHERS, grade="lead") + top(1, grade="unmeasurable")
    leads, best = top(_OTHERS, grade="lead"), top(_IN_THE_ANSWER, grade=list(SUPPORTED))
    ruled_out = top(_OTHERS, ruled_out=True) + top(_OTHERS, grade="artefact")
    to_collect = [
        (f, _study(f))
        for f in unchecked + top(_OTHERS, grade="simulated") + leads
        if f.is_correlation and f.estimates
    ][:_OTHERS]
    return Digest(
        memo=memo(store, best, leads, ruled_out, to_collect),
        tested=store.count(Finding) - store.count(Finding, grade="unmeasurable"),
        confirmations=store.count(Finding) - store.count(Finding, p=None),
        best=[Item(finding=f, advice=f.why) for f in best[:_BEST]],
        ruled_out=[Item(finding=f, advice=f.summary) for f in ruled_out],
        needs_a_person=[
            *(Item(finding=f, advice="Check its cells: it rests on estimates.") for f in unchecked),
            *(Item(finding=f, advice=f.summary) for f in undecided),
        ][:_BEST],
        collect_next=[Item(finding=f, advice=advice) for f, advice in to_collect],
    )


def _study(finding: Finding) -> str:
    # More simulated people make the effect no surer.
    known = min(finding.n, MOST_PEOPLE_COUNTED) if finding.simulated else finding.n
    rows = rows_needed(finding.effect or 0, known)
    size = f"about {max(round(rows, -1), 20):,.0f}" if rows < 10_000 else "very many"
    sides = " and ".join(f'"{label}"' for label in finding.estimates)
    whom = f"{size} {'real ' * finding.simulated}{finding.population}"
    return f"Measure {sides} for {whom}, which has a 90% chance of showing it if it is real."
