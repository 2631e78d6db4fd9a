"""Whether time and memory grow faster than the texts. Each command has a process of its own."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ..speed.endpoint import endpoint
from .stand_in import WordSpotter

_CODEBOOK = "name,kind,question\nservice,binary,Does the text mention service?\n"


def at_scale(table: Path, outcome: str, sizes: Sequence[int]) -> list[list[object]]:
    async def measure(folder: Path) -> list[list[object]]:
        found: list[list[object]] = []
        (folder / "codebook.csv").write_text(_CODEBOOK, encoding="utf-8")
        async with endpoint(WordSpotter()) as url:
            for size in sizes:
                _texts(pd.read_csv(table), outcome, size).to_csv(folder / "texts.csv", index=False)
                common = [
                    "--data",
                    "texts.csv",
                    "--text",
                    "text",
                    "-m",
                    "stand-in",
                    "--base-url",
                    url,
                ]
                for command in (
                    ["run", "Why?", "--outcome", outcome, "--hypotheses", "3"],
                    [
                        "table",
                        "--properties",
                        "codebook.csv",
                        "-o",
                        f"{size}.csv",
                        "--call-limit",
                        str(2 * size),
                    ],
                ):
                    used = await asyncio.to_thread(_usage, [*command, *common, "--quiet"], folder)
                    found.append([command[0], size, *used])
        return found

    with TemporaryDirectory() as folder:
        return asyncio.run(measure(Path(folder)))


def _texts(real: pd.DataFrame, outcome: str, size: int) -> pd.DataFrame:
    """A number ends each, so that no two are alike."""
    rows = real.iloc[np.random.default_rng(0).integers(len(real), size=size)]
    texts = [f"{text} Visit {number}." for number, text in enumerate(rows.text)]
    return pd.DataFrame({"text": texts, outcome: rows[outcome].to_numpy()})


def _usage(arguments: list[str], folder: Path) -> tuple[int, int]:
    command = [sys.executable, "-m", "armchair", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return round(used.ru_utime + used.ru_stime), used.ru_maxrss // 1024
