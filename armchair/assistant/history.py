"""What the assistant has already seen of a study, so that starting again cannot wipe the slate."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from armchair.agent.evidence.explored import TWINS
from armchair.agent.settings import Options
from armchair.memory.records import InputError, Record

from ..review.assisting import Marks

_FILE = "assistant.json"
_FEWEST_SHARED = 20  # entities


class Entry(Record):
    """It is kept in the study's folder, so only moving or deleting that forgets it."""

    subject: str = ""  # a hash of its table or question, and outcome; empty for the user's own run
    data: bool = False
    text: str = ""
    group: str = ""
    seen: float | None = None  # when anything of it was first shown
    marks: list[Marks] = []  # for each outcome
    repeats: str = ""  # the earlier study that it turned out to be
    exported: bool = False

    @classmethod
    def of(cls, run: Path) -> "Entry":
        try:
            return cls.model_validate_json((run / _FILE).read_bytes())
        except FileNotFoundError:
            return cls()
        except (OSError, ValidationError):
            raise InputError(f"runs/{run.name}/{_FILE} is damaged. Tell the user.") from None

    def save(self, run: Path) -> None:
        partial = run / f"{_FILE}.partial"
        partial.unlink(missing_ok=True)
        partial.write_text(self.model_dump_json(), encoding="utf-8")
        partial.replace(run / _FILE)

    def applying(self, options: Options) -> Options:
        """The server's frame and documents are for a study that has none of its own."""
        unused = ["sample_from"] * self.data + ["read", "repeats"] * bool(self.text)
        return {name: value for name, value in options.items() if name not in unused}


def entries(runs: Path) -> Iterator[tuple[Path, Entry]]:
    for file in sorted(runs.glob(f"*/{_FILE}")):
        with suppress(InputError):
            if not file.parent.is_symlink():
                yield file.parent, Entry.of(file.parent)


def repeated_by(run: Path, entry: Entry, marks: list[Marks]) -> Path | None:
    """A study that was seen first, and has the same outcome for many of the same entities.

    So it is known again under another question, or in a copy that is sorted, cut or recoded.
    """
    for other, earlier in entries(run.parent):
        came_first = earlier.seen and earlier.seen < (entry.seen or time.time())
        if came_first and other != run and any(_agree(a, b) for a in marks for b in earlier.marks):
            return other
    return None


def _agree(first: Marks, second: Marks) -> bool:
    shared = list(first.keys() & second.keys())
    if len(shared) < _FEWEST_SHARED:
        return False
    ranks = pd.DataFrame([[first[key], second[key]] for key in shared]).rank()
    return bool(abs(ranks.corr().iloc[0, 1]) >= TWINS)
