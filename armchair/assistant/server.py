"""The tools, as an assistant reads them. Each answers in two seconds, unless it is told to wait."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.metadata import version
from typing import Annotated, Any, Literal, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, SkipValidation

from armchair.memory.records import ArmchairError, Direction, Kind, PlannedPopulation
from armchair.memory.store import StoreBusy
from armchair.tools.text.figures import shorten

from ..plans import load_sweep
from ..review.assisting import Order
from .desk import Desk, Request
from .replies import Description, Examples, Exported, Receipt, Reply, StudyAnswer, StudyFinding

T = TypeVar("T")
R = TypeVar("R", bound=Reply)

_PATIENCE = 1.5  # seconds
_LONGEST_ERROR = 1500
_NOT_YET = "Still working on this. Nothing is lost: make the same call again."
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WORKS = ToolAnnotations(read_only_hint=False, destructive_hint=False)

INSTRUCTIONS = """\
Armchair tests explanations of one outcome, on the user's table or texts, or on real entities that \
a small model names. You think of the explanations. That model answers each for every row, blind \
to the outcome, and fixed statistics grade them.

1. describe_table shows the user's tables and their columns.
2. start_study, with your best 10 to 20 explanations. These get the fairest chance.
3. get_answer, with wait=50, until it is finished. That takes minutes.
4. If you wish: read_examples, add_explanations, get_answer again.
5. Tell the user what held, with its size and grade, and how many explanations were tried.

Only `checked`, `observed` and `estimated` rows held, and none shows a cause. Every explanation \
counts in one error budget, so rewording, narrowing or starting again gains nothing."""


class Column(BaseModel):
    """One question, which a small model answers for each row without seeing anything else."""

    name: str = Field(description='A few words: "gives thanks".')
    question: str = Field(
        "",
        description='Short, concrete and about one row: "Does this text thank the reader?", '
        '"Was this writer an only child?". It must not mention the outcome or what you expect.',
    )
    kind: Kind = Field("binary", description="The small model is far best at yes/no (binary).")
    unit: str = Field("", description='Of a number: "years".')
    levels: list[str] = Field([], description="A category's, or an ordinal's 3 to 9, lowest first.")


class Explanation(Column):
    phrase: str = Field(
        "",
        description='Give this always. It ends "those that ..." in the answer: "give thanks", '
        '"are large". It has nothing to do with `phrases`.',
    )
    phrases: list[str] = Field(
        [],
        description="For texts, in place of a question: code checks whether a text has any of "
        'these words, exactly and at once. ["could you", "would you"]; "^so" begins a sentence.',
    )
    examples: list[str] = Field(
        [],
        description="Up to 8 invented sentences that would show a yes, to find it in long texts.",
    )
    direction: Direction = Field("either", description="Of its effect, if only one would count.")


# Each is checked by itself later, so that a bad one loses no other.
Explanations = Annotated[
    list[SkipValidation[Explanation | str]],
    Field(description="Each is an object, a column's name, or a yes/no question about one row."),
]
RunName = Annotated[str, Field(description="As start_study returned it.")]
Page = Annotated[int, Field(ge=1, le=1_000_000)]


class Turns:
    """Does the desk's work in order, on one thread. A call that outlasts its turn is not lost."""

    def __init__(self, is_working: Callable[[], bool]) -> None:
        self._is_working = is_working
        self._thread = ThreadPoolExecutor(1)
        self._unclaimed: dict[str, Future[Any]] = {}

    async def take(self, work: Callable[..., T], *args: Any, by: float | None = None) -> T | None:
        """None if it is not done in time. The same call again gets its result."""
        call = repr((work.__name__, args))
        if call not in self._unclaimed:
            self._unclaimed = {c: f for c, f in self._unclaimed.items() if not f.done()}
            self._unclaimed[call] = self._thread.submit(work, *args)
        future = self._unclaimed[call]
        by = by or time.monotonic() + _PATIENCE
        while not future.done():
            if time.monotonic() > by:
                return None
            await asyncio.sleep(0.01)
        self._unclaimed.pop(call, None)
        try:
            result: T = future.result()
        except ArmchairError as error:
            if isinstance(error, StoreBusy) and self._is_working():  # and too hard to answer
                return None
            raise ToolError(shorten(str(error), _LONGEST_ERROR)) from None
        return result

    async def reply(self, kind: type[R], work: Callable[..., R], *args: Any) -> R:
        return await self.take(work, *args) or kind(ready=False, next=_NOT_YET)


def server_for(desk: Desk) -> MCPServer:
    server = MCPServer(
        "armchair", instructions=INSTRUCTIONS, version=version("armchair"), log_level=None
    )
    turns = Turns(desk.is_working)

    @server.tool(annotations=_READS)
    async def describe_table(
        data: Annotated[str | None, Field(description="A path in the user's folder.")] = None,
        page: Page = 1,
    ) -> Description:
        """Start here. With no arguments, lists the user's tables and the studies so far. With
        `data`, such as "reviews.csv", gives that table's columns and their kinds, but no row."""
        if data:
            return await turns.reply(Description, desk.describe, data, page)
        return await turns.reply(Description, desk.contents)

    @server.tool(annotations=_WORKS)
    async def start_study(
        question: Annotated[str, Field(description="The user's question, in a sentence.")],
        data: Annotated[
            str | None, Field(description="A table. Without one, the model names real entities.")
        ] = None,
        text: Annotated[
            str | None, Field(description="A column of texts in `data`, which the model reads.")
        ] = None,
        outcome: Annotated[
            SkipValidation[Column | str | None],
            Field(
                description="What is to be explained: a column of `data`, or an object for the "
                "model to fill. By default the model looks for it in the question."
            ),
        ] = None,
        explanations: Explanations = [],  # noqa: B006
        population: Annotated[
            PlannedPopulation | None,
            Field(description="What the rows are. By default the model reads it in the question."),
        ] = None,
        group: Annotated[
            str | None,
            Field(description="A column that marks rows as not independent, such as the author."),
        ] = None,
        covariates: Annotated[
            list[str], Field(description="Columns to allow for in the `together` effects.")
        ] = [],  # noqa: B006
        automatic: Annotated[
            Annotated[int, Field(ge=0, le=100)] | None,
            Field(
                description="How many explanations Armchair adds by itself: mined from the texts, "
                "or else the table's columns and a library's traits. 20 if you give none, else 0. "
                "Unless it is 0, it adds one more for each of yours that cannot be measured."
            ),
        ] = None,
        sample_size: Annotated[
            Annotated[int, Field(ge=25, le=2000)] | None,
            Field(description="With no `data`: how many entities the model names. 100 by default."),
        ] = None,
    ) -> Receipt:
        """Begin to test many explanations of one outcome. Returns `run` at once, for get_answer.

        Give your best explanations now. Being fixed before any result, they are tested on every
        row, and have the best chance. Starting again with the same table and outcome continues
        the same study.

        Texts: {"question": "What makes a review positive?", "data": "reviews.csv",
        "text": "review", "outcome": "stars", "explanations": [{"name": "waiting",
        "question": "Does this text mention a wait?"}, {"name": "exclaims", "phrases": ["!"]}]}

        From memory: {"question": "Why do some mammals live long?", "population": {"plural":
        "mammals", "singular": "mammal"}, "outcome": {"name": "lifespan", "kind": "number", "unit":
        "years", "question": "How long does this mammal live?"}, "explanations": ["Can this mammal
        fly?"]}"""
        by = time.monotonic() + _PATIENCE
        fields: dict[str, Any] = {"question": question, "explanations": explanations}
        fields |= {"outcome": outcome or None}
        fields |= {"population": population and population.model_dump(), "covariates": covariates}
        try:
            request = Request(load_sweep(fields), data, text, group, automatic, sample_size)
        except ArmchairError as error:
            raise ToolError(str(error)) from None
        if (placed := await turns.take(desk.place, request, by=by)) is None:
            return Receipt(ready=False, next=_NOT_YET)
        receipt = await turns.take(desk.start, request, *placed, by=by)
        run = desk.grant.name_of(placed[0])
        return receipt or Receipt(run=run, state="running", next="Call get_answer.")

    @server.tool(annotations=_READS)
    async def get_answer(
        run: RunName,
        wait: Annotated[
            float, Field(ge=0, le=50, description="Seconds to wait for a running study to end.")
        ] = 0,
        page: Page = 1,
    ) -> StudyAnswer:
        """A study's progress and its answer so far: a few sentences, and a row for each
        explanation, the best first, 20 to a page. `effect` is the difference in the outcome between
        its yes and no, with a 95% `interval`; `together` is the same beside the other rows, and
        the controls that Armchair adds: a text's length, or an entity's era or size and region.
        The `grade` alone says whether it held: an interval does not allow for the many rows tried.
        A row that was mined, or added after results, has a smaller `n`, as it is tested only on
        rows that did not suggest it. Of many texts the model reads a sample, and a quicker reader
        that learns from it (a probe) does the rest. `refused` says why an explanation has no row:
        one with the same answer for all may work with other words."""
        until = time.monotonic() + wait
        while time.monotonic() < until and await turns.take(desk.is_running, run) is not False:  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        answer = await turns.reply(StudyAnswer, desk.answer, run, page)
        return answer if answer.ready else answer.but(run=run)

    @server.tool(annotations=_READS)
    async def read_examples(
        run: RunName,
        finding: Annotated[
            str | None, Field(description='Such as "h3": choose them by this explanation instead.')
        ] = None,
        order: Annotated[Order, Field(description="The highest and lowest, or any.")] = "extremes",
        page: Page = 1,
    ) -> Examples:
        """Read 20 of a study's texts, or its entities' names, each with its outcome, to think of
        explanations. With `finding`, see how the model answered that explanation (1 is yes). These
        are exploration rows; the rest are kept from you, for testing. The user's own rows are shown
        only if they allowed it."""
        return await turns.reply(Examples, desk.examples, run, finding, order, page)

    @server.tool(annotations=_WORKS)
    async def add_explanations(run: RunName, explanations: Explanations) -> Receipt:
        """Add explanations to a study, running or finished; then call get_answer. For example:
        [{"name": "apologises", "question": "Does this text apologise?"}].

        As you may have seen results, these are tested only on rows that you cannot see, and must
        hold beside all the earlier explanations. Each one raises the bar for all, so add new ideas,
        several at a time. A rewording or a blend of tested ones earns no grade."""
        return await turns.reply(Receipt, desk.add, run, explanations)

    @server.tool(annotations=_READS)
    async def show_finding(
        run: RunName, finding: Annotated[str, Field(description='From get_answer, such as "h3".')]
    ) -> StudyFinding:
        """One explanation in full: its claim, exact question, tests, and why it has its grade."""
        return await turns.reply(StudyFinding, desk.finding, run, finding)

    @server.tool(annotations=_WORKS)
    async def stop_or_resume(run: RunName, action: Literal["stop", "resume"]) -> Receipt:
        """Stop a running study, or go on with one that stopped or failed. Nothing is lost."""
        return await turns.reply(Receipt, desk.stop if action == "stop" else desk.resume, run)

    @server.tool(annotations=_WORKS)
    async def export_study(run: RunName) -> Exported:
        """Write a study's report, tables, figure and methods for the user. Do it last, and only if
        they want files: these hold every cell, so the study then takes no more explanations."""
        return await turns.reply(Exported, desk.export, run)

    return server
