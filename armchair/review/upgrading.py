"""Bring a run of an older format up to date. The work is done on a copy, so it is all or nothing.

Only a command that changes a run upgrades its own file. One that reads it keeps the copy.
"""

import shutil
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from armchair.agent.evidence.grading import publish
from armchair.memory.folder import RunFolder
from armchair.memory.records import Hypothesis
from armchair.memory.store import Store


def upgrade(folder: RunFolder) -> None:
    """The caller holds the run's lock."""
    if folder.database.exists() and _is_outdated(folder):
        with Store(folder.database, migrate=False):
            pass  # closing folds in the log that a kill left, which fits only this file
        partial = folder.database.with_name("upgrading.duckdb")
        _upgrade_into(partial, folder.database)
        partial.replace(folder.database)


def readable(folder: RunFolder) -> RunFolder:
    return upgraded_copy(folder) if _is_outdated(folder) else folder


def upgraded_copy(folder: RunFolder) -> RunFolder:
    """It lasts as long as this process."""
    return RunFolder(Path(_copy(folder.database.resolve(), folder.version).name))


def _is_outdated(folder: RunFolder) -> bool:
    with Store(folder.database, read_only=True) as store:
        return store.outdated


@lru_cache(maxsize=64)
def _copy(database: Path, version: str) -> TemporaryDirectory[str]:
    copy = TemporaryDirectory(prefix="armchair-")
    _upgrade_into(RunFolder(Path(copy.name)).database, database)
    return copy


def _upgrade_into(target: Path, source: Path) -> None:
    for ending in ("", ".wal"):
        Path(f"{target}{ending}").unlink(missing_ok=True)
        if Path(f"{source}{ending}").exists():
            shutil.copyfile(f"{source}{ending}", f"{target}{ending}")
    with Store(target, owner=True) as store:
        # Findings are derived again, by today's rules. Only their order and dates are kept.
        changed = dict(store.rows("SELECT id, changed FROM findings ORDER BY seq"))
        store.execute("DELETE FROM findings")
        ids = dict.fromkeys([*changed, *(id for (id,) in store.fields(Hypothesis, "id"))])
        store.put(*(each.but(changed=changed.get(each.id, 0.0)) for each in publish(store, *ids)))
