"""Whether this machine has the disk and the memory for a model."""

import shutil
from pathlib import Path

import psutil

from armchair.memory.records import EndpointError

GB = 1e9
_WORKING_MEMORY_GB = 0.7  # the attention cache and buffers, beyond the weights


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


def require_memory(weights_gb: float) -> None:
    needed, free = weights_gb + _WORKING_MEMORY_GB, psutil.virtual_memory().available / GB
    if free < needed:
        raise EndpointError(
            f"The embedded model needs {needed:.1f} GB of memory, and {free:.1f} GB is free. Close "
            "other programs, or use a smaller model (-m local/1.7b) or an endpoint."
        )
