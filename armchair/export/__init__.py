"""A run as files that need no server, no network and no Armchair."""

import gc
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import to_json

from armchair.memory.folder import RunFolder
from armchair.memory.records import Command, Design, Entity
from armchair.tools.sheets.writing import write_table

from ..access import held_still
from ..pages import render
from ..report import codes as of_codes
from ..report.account import Account
from ..report.answer import COLUMNS, Answer, answers
from ..report.digest import Digest, digest
from ..report.excerpts import excerpts, having
from ..report.methods import caveat, methods
from ..report.report import Report
from ..report.status import run_state
from ..review import cells, runs
from .analyses import Analysis, analyses
from .latex import as_latex
from .public import PublicRun
from .swapping import swapping_into
from .tables import CODEBOOK, Correction, Written, codebook, write_tables

_HERE = Path(__file__).parent
_PLOTTED = 100  # findings; the rest are listed
_AT_ONCE = 20  # findings whose cells are read together
_FINDING_COLUMNS = ["id", "claim", "grade", "effect", "low", "high", "n", "share_checked", "score"]
_FINDING_COLUMNS += ["why", "parent", "verdict", "summary", "basis", "kind", "baseline"]


def export(folder: RunFolder, target: Path, overwrite: bool, quotes: bool) -> None:
    with swapping_into(target, overwrite) as partial, held_still(folder) as store, _unswept():
        _write(PublicRun(store), partial, quotes)


@contextmanager
def _unswept() -> Iterator[None]:
    """Records form no cycles, and searching so many for one would take half of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _write(run: PublicRun, target: Path, quotes: bool) -> None:
    run.expect(id for (id,) in run.fields(Entity, "id"))
    report, status, tree = Report(run), runs.status(run, count_cells=False), runs.tree(run)
    ranked, memo, commands = report.ranked(), digest(report), run.all(Command)
    tables = [write_tables(run, target / "tables", *each, quotes) for each in cells.studied(run)]
    corrections = [each for table in tables for each in table.corrections]
    write_table(target / "codebook.csv", CODEBOOK, codebook(tables))
    _write_review(target, corrections, commands)
    estimated = [prop for table in tables for prop in table.estimated]
    _copy_main_table(target, tables, memo.answer)
    codes = of_codes.codes(run)
    _write_codes(run, target, codes, quotes)
    title = status.question or ("A table of coded texts" if codes else "An estimated table")
    texts = {
        "methods.txt": methods(report, status, ranked, tree, estimated, len(corrections), codes)
    }
    quoted = memo.answer.rows if quotes and memo.answer else []
    shown, tests = list[Account](), list[Analysis]()
    for start in range(0, len(ranked), _AT_ONCE):
        some = ranked[start : start + _AT_ONCE]
        designs = run.all(Design, id=[finding.id for finding in some])
        run.hold_columns(id for design in designs for id in design.column_ids)
        shown += map(report.in_full, some) if start < _PLOTTED else some
        tests += [each for finding in some for each in analyses(run, finding.id)]
    texts["index.html"] = render(
        "report.html",
        title=title,
        status=status,
        caveat=caveat(report) if estimated else "",
        digest=memo,
        tree=tree,
        findings=shown,
        tables=tables,
        commands=commands,
        codes=codes,
        texts={row.prop.id: having(run, row.prop) for row in quoted},
        methods=texts["methods.txt"],
    )
    if tree:
        rules = [rule.text for rule in tree.rules]
        texts["tree.json"] = to_json(tree, indent=1).decode()
        texts["rules.txt"] = "\n".join([*rules, "", tree.summary, tree.basis])
    else:
        texts |= _write_answer(target, answers(report), memo.answer)
        texts["findings.json"] = to_json(ranked, indent=1).decode()
        texts["findings.md"] = "\n".join(
            _markdown(title, run_state(status), memo, ranked, commands)
        )
        texts["statistics.json"] = to_json(tests).decode()
        texts["reproduce.py"] = (_HERE / "reproduce.py").read_text(encoding="utf-8")
        write_table(target / "findings.csv", _FINDING_COLUMNS, map(_line, ranked))
    for name, text in texts.items():
        (target / name).write_text(f"{text}\n", encoding="utf-8")


def _write_answer(target: Path, tables: list[Answer], main: Answer | None) -> dict[str, str]:
    """The figure is of one outcome, and the tables are of all."""
    tables = sorted(tables, key=lambda table: table != main)
    write_table(target / "answer.csv", COLUMNS, [row for table in tables for row in table.records])
    if not tables:
        return {}
    return {
        "answer.svg": render("answer.svg", answer=tables[0]),
        "answer.tex": "\n\n".join(map(as_latex, tables)),
    }


def _write_codes(run: PublicRun, target: Path, codes: list[of_codes.Code], quotes: bool) -> None:
    if not codes:
        return
    rows = []
    for code in codes:
        ids = [each.entity_id for each in code.disagreements]
        texts = (
            [[str(each)] for each in excerpts(run, code.prop, ids)] if quotes else [[]] * len(ids)
        )
        rows += [row + text for row, text in zip(code.disagreeing, texts, strict=True)]
    write_table(target / "codes.csv", of_codes.COLUMNS, [code.record for code in codes])
    write_table(target / "disagreements.csv", of_codes.DISAGREEMENTS + ["text"] * quotes, rows)


def _copy_main_table(target: Path, tables: list[Written], answer: Answer | None) -> None:
    """With its cells, by which its estimates are known again if it comes back as --data."""
    own = [t for t in tables if answer and t.stem.startswith(f"{answer.outcome.population_id}-")]
    for table in [each for each in own or tables if each.size][:1]:
        for ending in (".csv", ".cells.csv"):
            shutil.copyfile(target / "tables" / f"{table.stem}{ending}", target / f"table{ending}")


def _line(finding: Account) -> list[object]:
    low, high = finding.interval or (None, None)
    fields = dict(finding) | {"low": low, "high": high}
    return [fields[name] for name in _FINDING_COLUMNS]


def _write_review(target: Path, corrections: list[Correction], commands: list[Command]) -> None:
    changes = [
        [c.entity, c.prop.name, c.before and c.before.answer, c.after.answer, c.after.note]
        for c in corrections
    ]
    said = [[c.id, c.action, c.finding_id, c.text, c.state, c.response] for c in commands]
    write_table(target / "corrections.csv", ["entity", "column", "was", "is", "reason"], changes)
    write_table(target / "notes.csv", ["id", "action", "about", "text", "state", "response"], said)


def _markdown(
    title: str, state: str, digest: Digest, ranked: list[Account], commands: list[Command]
) -> Iterator[str]:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>#|!&~])", r"\\\1", " ".join(text.split()))

    yield f"# {plain(title)}\n\n{plain(state)}"
    for passage in digest.memo:
        yield f"\n## {passage.title}\n"
        for line in passage.lines:
            about = f" ({line.finding.id}, {line.finding.grade})" if line.finding else ""
            yield f"- {plain(line.text + about)} {plain(line.detail)}".strip()
        if digest.answer and passage is digest.memo[0]:
            yield f"\n{plain(digest.answer.title)}\n"
            rows = [headers := digest.answer.headers, ["---"] * len(headers), *digest.answer.lines]
            yield from (f"| {' | '.join(map(plain, row))} |" for row in rows)
            yield f"\n{plain(digest.answer.note)}"
    yield "\n## Every finding" * bool(ranked)
    for rank, finding in enumerate(ranked, 1):
        yield f"\n### {rank}. {plain(finding.claim)}\n"
        yield f"**{plain(finding.grade)}** ({finding.id}). {plain(finding.summary)}"
        said = [
            f"Reviewer ({c.action}): {c.text}"
            for c in commands
            if c.finding_id == finding.id and c.text
        ]
        notes = (*finding.notes, finding.basis, finding.why, *said)
        yield from (f"\n- {plain(note)}" for note in notes if note)
