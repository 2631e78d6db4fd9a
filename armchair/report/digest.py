"""The run in one minute: the memo, and the lists that it is made from."""

from armchair.agent.evidence.sentences import whose
from armchair.agent.settings import LABELS
from armchair.memory.records import (
    BY_A_MODEL,
    MOST_PEOPLE_COUNTED,
    SUPPORTED,
    Cell,
    Command,
    Finding,
    Hypothesis,
    Population,
    Record,
    RunInfo,
    Sampling,
    Sweep,
    Variable,
)
from armchair.memory.store import Store
from armchair.tools.sheets.sheet import some
from armchair.tools.stats.discovery import rows_needed

from .account import Account
from .answer import Answer, answers, as_text
from .answering import what_held, what_is_ruled_out
from .report import Report

_BEST = 5
_OTHERS = 3
_IN_THE_ANSWER = 8
_NOTES = 2
_TRUST = "How far to trust it"
EXAMPLES, LEFT_OUT, NEXT_STEP = "For example", "Left out", "Next step"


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
    answer: Answer | None  # the table, which follows the memo's first passage
    best: list[Item]
    ruled_out: list[Item]
    needs_a_person: list[Item]
    collect_next: list[Item]

    @property
    def trust(self) -> Passage | None:
        return next((passage for passage in self.memo if passage.title == _TRUST), None)

    def __str__(self) -> str:
        passages = ["\n  ".join([each.title, *map(str, each.lines)]) for each in self.memo]
        passages[1:1] = [as_text(self.answer)] if self.answer else []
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
    accounts = {each.id: each for each in report.accounts([f for own in lists for f in own])}
    asked, best, leads, unchecked, simulated, ruled_out, unmeasured = (
        [accounts[finding.id] for finding in own] for own in lists
    )
    to_collect = [
        Item(finding=f, advice=_study(store, f))
        for f in unchecked + simulated + leads
        if f.is_correlation and f.estimates
    ][:_OTHERS]
    tables = _main(report, asked)
    return Digest(
        answer=next(iter(tables), None),
        tested=report.tally.tested,
        confirmations=report.tally.confirmations,
        memo=_answer(report, tables, asked, best)
        if tables
        else _memo(report, asked, best, leads, ruled_out, to_collect),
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
        left_out = _left_out(report.store)
        return _nothing_usable(report.store) + [Passage(title=LEFT_OUT, lines=left_out)] * bool(
            left_out
        )
    answer = [line for f in asked for line in (Line(text=f.answer, finding=f), in_full(f))]
    behind, against = ([f for f in own if f not in asked] for own in (best + leads, ruled_out))
    passages = {
        "The answer so far": answer + [Line(text=report.tally.sentence)] * (count > len(asked)),
        "Best findings" if best else "Leads": list(map(in_full, behind[:_OTHERS])),
        "Ruled out": [Line(text=f.claim, finding=f, detail=f.summary) for f in against[:_OTHERS]],
        _TRUST: [Line(text=text) for text in report.track_record],
        "What to collect next": [Line(text=i.advice, finding=i.finding) for i in to_collect[:2]],
    }
    return [Passage(title=title, lines=lines) for title, lines in passages.items() if lines]


def _nothing_usable(store: Store) -> list[Passage]:
    """Empty unless columns were tried, and every one was set aside."""
    tried = [f'"{name}"' for (name,) in store.fields(Variable, "name", state="unusable")]
    if not tried or store.count(Hypothesis):
        return []
    states = [state for (state,) in store.fields(Cell, "state", origin="model")]
    cause = "Each had nearly the same answer for all"
    if not states:
        cause = "No question could be written for any"
    elif 2 * sum(state in BY_A_MODEL for state in states) < len(states):
        cause = "Most of their cells were unknown"
    said = {
        "The answer so far": f"No explanation could be measured: {some(tried, 3)}. {cause}.",
        NEXT_STEP: "Have the cells read with --read, or give your own columns with --properties.",
    }
    return [Passage(title=title, lines=[Line(text=text)]) for title, text in said.items()]


def _asked(store: Store) -> list[Finding]:
    """The test of the run's own question, if that is a claim."""
    own = store.top(Hypothesis, "seq", 1, claim=store.get(RunInfo, "run").question)
    return store.all(Finding, id=[each.id for each in own])


def _main(report: Report, asked: list[Account]) -> list[Answer]:
    """The tables of the outcome that was asked about, or else of the one with the best finding."""
    store = report.store
    sweeps = {sweep.id: sweep.outcome_id for sweep in store.all(Sweep)}
    if store.get(RunInfo, "run").command == "test" or (asked and not sweeps):
        return []
    aims = [id for (id,) in store.fields(Variable, "property_id", asked_about=True)[-1:]]
    best = store.top(Finding, "score", 1, sweep_id=list(sweeps))
    for outcome_id in filter(
        None, [*aims, *(sweeps[f.sweep_id or ""] for f in best), *sweeps.values()]
    ):
        if tables := answers(report, outcome_id):  # one for each level, if it is a category
            leading = [table.best_first[0].id for table in tables]
            scores = dict(store.fields(Finding, "id", "score", id=leading))
            return sorted(tables, key=lambda table: -scores.get(table.best_first[0].id, 0))
    return []


def _answer(
    report: Report, tables: list[Answer], asked: list[Account], best: list[Account]
) -> list[Passage]:
    """Short enough to read beside the first table."""
    table, *other_levels = tables
    findings = report.store.all(Finding, id=[row.id for row in table.rows])
    by_id = {finding.id: finding for finding in findings}
    opening = [Line(text=f"{f.answer} {_claimed(f)}", finding=f) for f in asked]
    source = "your texts" if table.of_texts else whose(findings[0]) if findings else ""
    opening.append(Line(text=what_held(table, source, other_levels)))
    shown = [by_id[row.id] for row in table.best_first[:1] if row.grade in (*SUPPORTED, "lead")]
    others = [f for f in best if f.id not in by_id and f not in asked]
    if table.of_texts:  # the next step is for the strongest row that a model read
        unchecked = [by_id[row.id] for row in table.best_first if row.grade == "estimated"]
        shown = unchecked[:1] or shown
    top = report.accounts(shown)
    passages = {
        "The answer so far": opening,
        EXAMPLES: [
            Line(text=f.claim, finding=f, detail=said) for f in top if (said := report.examples(f))
        ],
        "Ruled out": [
            Line(text=text) for text in (what_is_ruled_out(table), _set_aside(report.store)) if text
        ],
        LEFT_OUT: _left_out(report.store),
        "Also found": [Line(text=f"{f.claim}.", finding=f) for f in others[:1]],
        _TRUST: [Line(text=text) for text in report.track_record[:1]],
        NEXT_STEP: [Line(text=_next_step(report.store, table, top), finding=next(iter(top), None))]
        * bool(findings),
    }
    return [Passage(title=title, lines=lines) for title, lines in passages.items() if lines]


def _left_out(store: Store) -> list[Line]:
    """Explanations that someone wrote down, and that have no row."""
    failed = store.all(Command, action="explain", state="failed")
    lines = [f'"{each.text}": {each.response}' for each in failed[:_IN_THE_ANSWER]]
    more = [f"And {len(failed) - len(lines):,} more, which an export has."] * (
        len(failed) > len(lines)
    )
    return [Line(text=text) for text in lines + more]


def _set_aside(store: Store) -> str:
    names = [name for (name,) in store.fields(Variable, "name", state="restating")]
    more = f"; and {len(names) - _OTHERS:,} more" * (len(names) > _OTHERS)
    that = "; that ".join(names[:_OTHERS])
    return f"Set aside, as only restating the outcome: texts that {that}{more}." * bool(names)


def _claimed(finding: Account) -> str:
    """Its summary's first sentence, which ends with its figures in brackets."""
    opening, end, _ = finding.summary.removeprefix("Not shown: ").partition("). ")
    return opening[:1].upper() + opening[1:] + end.strip()


def _next_step(store: Store, table: Answer, top: list[Account]) -> str:
    for finding in top:
        if finding.estimates and finding.grade != "checked":
            return _study(store, finding)
        what = "what held" if table.of_texts else f'"{table.best_first[0].label}"'
        return f"Test {what} on other {table.population}. Nothing here shows a cause."
    if any(row.stopped for row in table.rows):
        return (
            "Try other explanations with --hypotheses, or narrow these intervals with --complete."
        )
    return "Try other explanations, with --hypotheses or --properties."


def _study(store: Store, finding: Finding) -> str:
    population_id = store.get(Hypothesis, finding.id).population_id
    if store.get(Population, population_id).text_column:
        more = "more" if finding.share_checked else "random"
        return (
            f"Label {LABELS} {more} texts, to see whether this holds as you read them: on the "
            "page, or with `armchair label RUN -o labels.xlsx`."
        )
    # More simulated people make the effect no surer.
    known = min(finding.n, MOST_PEOPLE_COUNTED) if finding.simulated else finding.n
    rows = rows_needed(finding.effect or 0, known)
    size = f"about {max(round(rows, -1), 20):,.0f}" if rows < 10_000 else "very many"
    sides = " and ".join(f'"{label}"' for label in finding.estimates)
    sampling = store.find(Sampling, Sampling.id_for(population_id, None))
    if sampling and 0 < (in_all := sampling.class_size) < rows:
        return (
            f"Measure {sides} for all the {finding.population}. There are only about {in_all:,}, "
            "so even that may not settle it."
        )
    whom = f"{size} {'real ' * finding.simulated}{finding.population}"
    return f"Measure {sides} for {whom}, which has a 90% chance of showing it if it is real."
