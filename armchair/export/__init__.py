"""A run as files that need no server, no network and no Armchair."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_json

from armchair.memory.folder import RunFolder
from armchair.memory.records import Command, Finding
from armchair.tools.sheets.writing import write_table
from armchair.tools.templates import render as render_text

from ..access import held_still
from ..pages import render
from ..review import analyses, cells, findings, runs, steering, story
from ..review.digest import Digest
from .public import PublicRun
from .swapping import swapping_into
from .tables import CODEBOOK, Written, write_tables

_HERE = Path(__file__).parent
_PLOTTED = 100  # findings; the rest are listed
_FINDING_COLUMNS = ["id", "claim", "grade", "effect", "low", "high", "n", "share_checked", "score"]
_FINDING_COLUMNS += ["why", "parent", "verdict", "summary", "basis", "kind", "baseline"]


def export(folder: RunFolder, target: Path, overwrite: bool, quotes: bool) -> None:
    with swapping_into(target, overwrite) as partial, held_still(folder) as store:
        _write(PublicRun(store), partial, quotes)


def _write(run: PublicRun, target: Path, quotes: bool) -> None:
    status, ranked, tree = runs.status(run, False), findings.ranked(run), runs.tree(run)
    digest, studied, commands = runs.digest(run), cells.studied(run), steering.commands(run)
    tables = [write_tables(run, target / "tables", *each, quotes) for each in studied]
    write_table(target / "codebook.csv", CODEBOOK, [line for t in tables for line in t.codebook])
    _write_review(target, tables, commands)
    shared = {"status": status, "digest": digest, "tree": tree, "tables": tables}
    state, title = story.run_state(status), status.question or "An estimated table"
    methods = render_text(_HERE / "methods.jinja", findings=ranked, state=state, **shared)
    texts = {"methods.txt": " ".join(methods.split())}
    detailed = [findings.in_full(run, finding.id) for finding in ranked[:_PLOTTED]]
    texts["index.html"] = render(
        "report.html",
        title=title,
        findings=[*detailed, *ranked[_PLOTTED:]],
        commands=commands,
        methods=texts["methods.txt"],
        **shared,
    )
    if tree:
        rules = [rule.text for rule in tree.rules]
        texts["tree.json"] = to_json(tree, indent=1).decode()
        texts["rules.txt"] = "\n".join([*rules, "", tree.summary, tree.basis])
    else:
        tests = analyses.analyses(run, [finding.id for finding in ranked])
        texts["findings.json"] = to_json(ranked, indent=1).decode()
        texts["findings.md"] = "\n".join(_markdown(title, state, digest, ranked, commands))
        texts["statistics.json"] = to_json(tests).decode()
        texts["reproduce.py"] = (_HERE / "reproduce.py").read_text(encoding="utf-8")
        write_table(target / "findings.csv", _FINDING_COLUMNS, map(_line, ranked))
    for name, text in texts.items():
        (target / name).write_text(f"{text}\n", encoding="utf-8")


def _line(finding: Finding) -> list[object]:
    low, high = finding.interval or (None, None)
    fields = dict(finding) | {"low": low, "high": high}
    return [fields[name] for name in _FINDING_COLUMNS]


def _write_review(target: Path, tables: list[Written], commands: list[Command]) -> None:
    corrections = [
        [c.entity, c.prop.name, c.before and c.before.answer, c.after.answer, c.after.note]
        for table in tables
        for c in table.corrections
    ]
    said = [[c.id, c.action, c.finding_id, c.text, c.state, c.response] for c in commands]
    write_table(
        target / "corrections.csv", ["entity", "column", "was", "is", "reason"], corrections
    )
    write_table(target / "notes.csv", ["id", "action", "about", "text", "state", "response"], said)


def _markdown(
    title: str, state: str, digest: Digest, ranked: list[Finding], commands: list[Command]
) -> Iterator[str]:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>#|!&~])", r"\\\1", " ".join(text.split()))

    yield f"# {plain(title)}\n\n{plain(state)}"
    for passage in digest.memo:
        yield f"\n## {passage.title}\n"
        for line in passage.lines:
            about = f" ({line.finding.id}, {line.finding.grade})" if line.finding else ""
            yield f"- {plain(line.text + about)} {plain(line.detail)}".strip()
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
