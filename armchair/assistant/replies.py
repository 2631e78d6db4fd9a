"""What the tools return. With `ready` false, a reply is empty, as its work is still going on."""

from armchair.memory.records import Record

from ..report.brief import AnswerBrief, FindingBrief, Refusal
from ..review.assisting import Example
from .tables import Described


class Reply(Record):
    ready: bool = True
    next: str = ""  # what to do now


class Listed(Record):
    run: str
    question: str
    state: str


class Description(Reply):
    tables: list[str] = []
    studies: list[Listed] = []
    rows: int | None = None
    columns: list[Described] = []
    pages: int = 1
    notes: list[str] = []


class Receipt(Reply):
    run: str = ""
    state: str = ""
    accepted: int = 0
    refused: list[Refusal] = []
    refused_in_all: int = 0
    notes: list[str] = []


class Progress(Reply):
    run: str = ""
    state: str = "running"  # or finished, stopped, failed, paused, or interrupted by a kill
    progress: str = ""
    spent: str = ""


class StudyAnswer(AnswerBrief, Progress):
    pass


class StudyFinding(FindingBrief, Reply):
    pass


class Examples(Reply):
    examples: list[Example] = []


class Exported(Reply):
    folder: str = ""
    files: list[str] = []
    methods: str = ""
