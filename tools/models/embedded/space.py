"""Whether this machine has the disk and the memory for a model."""

import math
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from armchair.memory.records import EndpointError

GB = 1e9
WORKING_GB = 1.4  # what a run uses beyond the weights: mostly the kept prefixes
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, for cgroups 2 and 1: the file with the limit, and the use that cannot be dropped.
_MEMORY_FILES = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def require_disk(needs: dict[Path, float]) -> None:
    for folder in needs:
        folder.mkdir(parents=True, exist_ok=True)
    for folder in needs:
        device = folder.stat().st_dev
        needed = sum(size for other, size in needs.items() if other.stat().st_dev == device)
        free = shutil.disk_usage(folder).free / GB
        if free < needed:
            raise EndpointError(
                f"The embedded model needs {needed:.1f} GB of disk, and {folder} has {free:.1f} GB "
                "free. Free some space, point ARMCHAIR_CACHE and HF_HOME at a larger disk, or "
                "choose another model with -m."
            )


def require_memory(weights_gb: float, working_gb: float = WORKING_GB) -> None:
    needed = weights_gb + working_gb
    free, remedy = psutil.virtual_memory().available / GB, "Close other programs"
    if (allowed := min(_left_under_limits(), default=math.inf) / GB) < free:
        free, remedy = allowed, "Raise this container's or job's limit"
    if free < needed:
        raise EndpointError(
            f"The embedded model needs {needed:.1f} GB of memory, and {free:.1f} GB is free. "
            f"{remedy}, or use a smaller model (-m local/1.7b) or an endpoint."
        )


def _left_under_limits() -> Iterator[int]:
    """In bytes, for each of Linux's control groups around us. psutil sees only the host."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _MEMORY_FILES:
            continue
        limit, used = _MEMORY_FILES[controller]
        own = Path(path.lstrip("/"))
        for folder in (_GROUPS / controller / group for group in (own, *own.parents)):
            with suppress(OSError, ValueError, KeyError):  # it is hidden, or its limit is "max"
                stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield int((folder / limit).read_text()) - int(stat[used])
