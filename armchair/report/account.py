"""A finding as a reader is given it: in brief, as in a list, or in full."""

from armchair.memory.records import (
    Cell,
    Challenge,
    Command,
    Design,
    Finding,
    Grounding,
    Plan,
    Property,
    Record,
    Registration,
    Sampling,
    Test,
)


class Account(Finding):
    answer: str  # to its claim: whether it holds, and by whose values
    summary: str  # the result as a sentence
    why: str  # the reason for its rank
    basis: str = ""  # whose values it rests on
    notes: list[str] = []  # what follow-ups and corrections added, the gravest first
    checked: int = 0  # the entities that its correction rests on
    extent: str = ""  # those, and how many were tested


class Row(Record):
    entity: str
    entity_id: str
    part: str
    exposure: Cell | None  # as tested
    outcome: Cell | None
    checks: tuple[Cell | None, Cell | None]  # what a source or a person said of each
    further: list[Cell | None] = []  # in the finding's further columns
    further_checks: list[Cell | None] = []

    def cells(self, finding: Finding) -> list[tuple[Cell | None, Cell | None]]:
        """For each of the finding's columns: the cell as tested, and its check."""
        tested = [self.exposure, self.outcome, *self.further]
        pairs = list(zip(tested, [*self.checks, *self.further_checks], strict=True))
        return pairs[finding.kind == "share" :]  # whose one column is both sides


class Step(Record):
    title: str
    text: str
    passed: bool | None = None
    effect: float | None = None
    interval: tuple[float, float] | None = None


class Definition(Record):
    role: str
    heading: str
    text: str
    cells: str  # how many are in each state


class FullAccount(Account):
    examples: str  # entities that fit it, and that do not
    scope: str  # whom the test was limited to, and what it allowed for
    reasoning: dict[str, str]  # what its plan said before any test, by title
    steps: list[Step]
    definitions: list[Definition]  # of its `columns`
    drawn: list[str]  # for each of its `samplings`
    rows_told: str  # how its `rows` come to its `n`
    track_record: list[str]  # how the model has done in this run

    q: float | None  # the confirmation's p, adjusted for all those registered
    checked_q: float | None
    design: Design | None
    registration: Registration | None
    tests: list[Test]
    challenges: list[Challenge]
    groundings: list[Grounding]
    samplings: list[Sampling]
    rows: list[Row]
    follow_ups: list[str]
    commands: list[Command]
    plan: Plan | None
    columns: list[Property]  # those that it is about, its covariates, and that of its subgroup
