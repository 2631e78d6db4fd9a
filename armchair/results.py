"""What the Python API returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from armchair.agent.settings import LABELS
from armchair.agent.trees.picture import Tree
from armchair.memory.folder import RunFolder
from armchair.memory.records import Action, Call, Command, Lesson

from .access import ask
from .report import codes as of_codes
from .report.account import Account, FullAccount
from .report.answer import COLUMNS as ANSWER_COLUMNS
from .report.codes import Code
from .report.digest import Digest
from .report.status import Status
from .review import cells, findings, labelling, recalling, runs, steering
from .review.cells import Change
from .shell import quoted

if TYPE_CHECKING:
    import pandas as pd

    from armchair.agent.forecast import Preview
    from armchair.tools.sheets.reading import TableSource
    from armchair.tools.stats.accuracy import Accuracy

    from .plans import PlanSource

_IN_A_NOTEBOOK = 5
_COLUMNS = "id claim grade effect interval n score parent summary basis why".split()  # noqa: SIM905


class FindingView(FullAccount):
    """One finding in full. A notebook shows it with its plot and its evidence."""

    def _repr_html_(self) -> str:
        return _for_a_notebook([self])


class Run:
    """A run, live or stored. Every read is fresh, and none needs a model."""

    preview: "Preview | None" = None  # after a dry run

    def __init__(self, path: str | Path | RunFolder) -> None:
        self._folder = path if isinstance(path, RunFolder) else RunFolder.existing(path)
        self.path = self._folder.path

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        best = [self.finding(each.id) for each in self.ranked()[:_IN_A_NOTEBOOK]]
        return _for_a_notebook(best, self.tree, self.digest)

    @property
    def status(self) -> Status:
        return ask(self._folder, runs.status)

    @property
    def command_to_read(self) -> str | None:
        """For a sweep from memory, the command that repeats it by reading Wikipedia."""
        if not ask(self._folder, recalling.rests_on_memory):
            return None
        info = ask(self._folder, runs.info)
        words = ["armchair", "run", info.question, "--from", self.path, "--read", "wikipedia"]
        for flag, name in (("-m", "model"), ("--base-url", "base_url")):
            words += [flag, info.settings[name]] * (info.settings[name] not in (None, "local"))
        return quoted(*words)

    @property
    def findings(self) -> "pd.DataFrame":
        """A row for each finding, best first."""
        return _frame([dict(finding) for finding in self.ranked()], _COLUMNS)

    @property
    def answer(self) -> "pd.DataFrame":
        """A row for each explanation of each outcome, as in an export's answer.csv."""
        rows = [row for table in ask(self._folder, runs.answers) for row in table.records]
        return _frame(rows, ANSWER_COLUMNS)

    @property
    def digest(self) -> Digest:
        """The memo, which `print` shows, with the lists that it is made from."""
        return ask(self._folder, runs.digest)

    @property
    def command(self) -> str:
        """The one that made the run. Unlike `status`, this counts no cells."""
        return ask(self._folder, runs.info).command

    @property
    def tree(self) -> Tree | None:
        """The decision tree of a `tree` run, with its rules and its held-out score."""
        return ask(self._folder, runs.tree)

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Each population's wide table. Most values are estimates."""
        import pandas as pd

        return {name: pd.DataFrame(rows) for name, rows in ask(self._folder, cells.tables).items()}

    @property
    def codes(self) -> "pd.DataFrame":
        """A row for each code of its texts, with its agreement with your labels."""
        return _frame([code.record for code in self.codebook()], of_codes.COLUMNS)

    @property
    def disagreements(self) -> "pd.DataFrame":
        """A row for each label that differs from the model's reading."""
        rows = [row for code in self.codebook() for row in code.disagreeing]
        return _frame(rows, of_codes.DISAGREEMENTS)

    def codebook(self) -> list[Code]:
        """The same as `codes` and `disagreements`, as records."""
        return ask(self._folder, labelling.codes)

    def disputed(self, code: Code, most: int) -> list[str]:
        """The texts of a code's first disagreements, cut short."""
        ids = [each.entity_id for each in code.disagreements[:most]]
        return list(map(str, ask(self._folder, labelling.texts_of, code.prop.id, ids)))

    def sample(
        self,
        size: int = LABELS,
        *,
        codes: str | Sequence[str] | None = None,
        output: str | Path | None = None,
        overwrite: bool = False,
    ) -> "pd.DataFrame":
        """The next texts to label, drawn at random, with an empty column for each code."""
        from .labelling import hand_out

        names = [codes] if isinstance(codes, str) else codes or []
        path = Path(output).expanduser() if output else None
        return hand_out(self._folder, size, names, path, overwrite)

    def label(self, sheet: "TableSource") -> list[Change]:
        """Take a `sample` that is filled in, and return the findings that this changed."""
        from .labelling import take_back

        before = self.ranked()
        take_back(self._folder, sheet)
        return cells.changes(before, self.ranked())

    def ranked(self) -> list[Account]:
        """Every finding, best first."""
        return ask(self._folder, findings.ranked)

    def finding(self, id: str) -> FindingView:
        """One finding with its tests, its sampling and every cell behind it."""
        return FindingView.model_construct(**vars(ask(self._folder, findings.in_full, id)))

    def call(self, id: str) -> Call:
        """The request and raw reply behind a cell's `call_id`."""
        return ask(self._folder, cells.call, id)

    def steer(
        self,
        action: Action,
        finding: str | None = None,
        text: str = "",
        plan: "PlanSource | None" = None,
        **limits: Any,
    ) -> Command:
        """As `armchair steer`. `status.commands` shows whether it has been taken up."""
        fields = None
        if plan is not None:
            from .plans import load_plan

            fields = load_plan(plan).model_dump()
        return ask(self._folder, steering.steer, action, finding, text, limits, plan=fields)

    def correct(self, entity: str, column: str, value: object, reason: str) -> list[Change]:
        """Replace one cell's value, and return the findings that this changed."""
        return ask(self._folder, cells.correct, entity, column, str(value), reason)

    def undo(self, entity: str, column: str) -> list[Change]:
        """Take back the latest correction of a cell."""
        return ask(self._folder, cells.undo, entity, column)

    def export(
        self, output: str | Path | None = None, *, overwrite: bool = False, quotes: bool = False
    ) -> Path:
        """As `armchair export`. Returns the path of the report."""
        from .export import export

        target = Path(output).expanduser() if output else self.path / "export"
        export(self._folder, target, overwrite, quotes)
        return target / "index.html"


@dataclass(frozen=True)
class Table:
    frame: "pd.DataFrame"  # your rows and columns, then the estimated columns
    files: list[Path]  # the table and the ledger of its cells, if they were written
    states: dict[str, dict[str, int]]  # by column
    accuracy: list["Accuracy"]  # for the columns estimated blind
    lessons: dict[str, Lesson]  # for the columns in `fill` whose values could teach the rest
    codebook: list[Code]  # with `text`: each code, and its agreement with your labels
    stopped: str | None  # the limit that left cells empty, if one did
    run: Run
    _ledger: Callable[[], "pd.DataFrame"] = field(repr=False)

    @cached_property
    def cells(self) -> "pd.DataFrame":
        """A row for each estimated cell, with its state and doubt."""
        return self._ledger()

    @property
    def codes(self) -> "pd.DataFrame":
        """A row for each of `codebook`."""
        return _frame([code.record for code in self.codebook], of_codes.COLUMNS)


def open(path: str | Path) -> Run:
    """Open the folder of a run."""
    return Run(path)


def _frame(rows: list[Any], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def _for_a_notebook(
    shown: list[FindingView], tree: Tree | None = None, digest: Digest | None = None
) -> str:
    from .pages import render

    unused: dict[str, object] = {"status": None, "tables": [], "commands": [], "methods": ""}
    unused |= {"codes": [], "texts": {}}
    report = render(
        "report.html", title="Findings", findings=shown, tree=tree, digest=digest, **unused
    )
    return render("notebook.html", report=report, height=900)
