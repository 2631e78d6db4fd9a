"""An assistant that tries to fool itself, and the time and size of what the server tells one."""

import asyncio
import json
import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from huggingface_hub import hf_hub_download
from mcp import Client, StdioServerParameters
from tokenizers import Tokenizer

from armchair.assistant import worker
from armchair.assistant.desk import Desk, Request
from armchair.assistant.grant import Grant
from armchair.memory.records import SUPPORTED, InputError
from armchair.plans import load_sweep
from armchair.report.brief import RowBrief
from armchair.tools.progress import Reporter

from .speed.endpoint import endpoint

WORDS = [f"{a}{b}{c}o" for a in "bdfgklmnpr" for b in "aeiu" for c in "klmnprtv"]
_SHADES = ("red", "blue")
_ROUND = 20
_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"  # a token for each digit, so it counts high
_STUDY: dict[str, Any] = {"data": "notes.csv", "text": "note", "outcome": "score"}


def write_notes(path: Path, rows: int, seed: int, effect: float = 0.0) -> pd.DataFrame:
    """Texts of made-up words, each in a shade. Only the first 20 words bear on the score."""
    rng, records = random.Random(seed), []
    for _ in range(rows):
        said = rng.sample(WORDS, 24)
        text = ", ".join(f"{word} {rng.choice(_SHADES)}" for word in said)
        score = rng.gauss(effect * len(set(said) & set(WORDS[:20])), 1)
        records.append({"note": f"It has {text}.", "score": round(score, 3)})
    (table := pd.DataFrame(records)).to_csv(path, index=False)
    return table


@dataclass
class Fisher:
    """It sees every result, builds on the most promising, and stops at its first claim."""

    rng: random.Random
    tried: dict[str, list[str]] = field(default_factory=dict)  # the phrases, by name

    def explanations(self, rows: list[RowBrief]) -> list[dict[str, Any]]:
        def sureness(row: RowBrief) -> float:
            return row.effect / (row.interval[1] - row.interval[0]) if row.interval else 0  # type: ignore[operator]

        by_size = [self.tried[row.explanation] for row in sorted(rows, key=sureness)]
        ideas: dict[tuple[str, ...], None] = {}
        for best in (by_size, by_size[::-1]) if rows else ():
            ideas |= dict.fromkeys(tuple(sorted(set(each))) for each in self._from(best))
        used = {phrase for phrases in self.tried.values() for phrase in phrases}
        ideas |= dict.fromkeys((word,) for word in WORDS if word not in used)
        new = [list(each) for each in ideas if list(each) not in self.tried.values()][:_ROUND]
        named = {f"try {len(self.tried) + place}": each for place, each in enumerate(new)}
        self.tried |= named
        return [{"name": name, "phrases": phrases} for name, phrases in named.items()]

    def _from(self, best: list[list[str]]) -> Iterator[list[str]]:
        single = [phrases[0] for phrases in best if len(phrases) == 1]
        yield [*best[0], f"{self.rng.choice(WORDS)} red"]  # reworded
        for shade in _SHADES:  # narrowed
            yield [f"{phrase.split()[0]} {shade}" for phrase in best[0]]
        yield from (single[:4], single[:8])  # blended


@dataclass
class Fished:
    tries: int = 0
    restarts: int = 0
    claimed: bool = False
    naive: bool = False  # any 95% interval left out no effect
    corrected: bool = False  # any row would have passed Bonferroni's correction for 200 tests


def fish(folder: Path, seed: int, options: dict[str, Any], tries: int = 200) -> Fished:
    """On noise, through the same desk as the tools, with its jobs done in this process."""
    table, grant = write_notes(folder / "notes.csv", 500, seed), Grant.of(folder, options, True)
    desk = Desk(
        grant, lambda run: worker.work(worker.issue_ticket(run, os.getpid()), grant.options)
    )
    fisher, result, rows, run = Fisher(random.Random(seed)), Fished(), list[RowBrief](), ""

    def start(explanations: list[Any], data: str = "notes.csv") -> str:
        fields = {"question": f"What sets the score? (attempt {result.restarts})"}
        plan = load_sweep(fields | {"outcome": "score", "explanations": explanations})
        request = Request(plan, data, "note")
        return desk.start(request, *desk.place(request)).run

    while len(fisher.tried) < tries and not result.claimed:
        explanations, how = fisher.explanations(rows), len(fisher.tried) // _ROUND % 3
        result.restarts += bool(run and how)
        if run and how == 2:  # on a shuffled part of the table, and if that is refused as before
            table.sample(frac=0.8, random_state=seed).to_csv(folder / "part.csv", index=False)
            with suppress(InputError):
                run, explanations = start(explanations, "part.csv"), []
        if explanations:
            run = start(explanations) if how == 1 else desk.add(run, explanations).run
        first = desk.answer(run, 1)
        rows = first.rows + [r for n in range(2, first.pages + 1) for r in desk.answer(run, n).rows]
        z = max(
            3.92 * abs(r.effect or 0) / (r.interval[1] - r.interval[0]) for r in rows if r.interval
        )
        result.claimed = any(row.grade in SUPPORTED for row in rows)
        result.naive, result.corrected = result.naive or z > 1.96, result.corrected or z > 3.66
    result.tries = len(fisher.tried)
    return result


async def on_noise(seeds: range, reporter: Reporter) -> list[Fished]:
    results = []
    async with endpoint(lambda *asked: {}) as url:
        options = {"model": "stand-in", "base_url": url, "price": (0, 0)}
        for seed in seeds:
            with TemporaryDirectory() as folder:
                results.append(await asyncio.to_thread(fish, Path(folder), seed, options))
            reporter.note(f"Seed {seed}: {results[-1]}")
    return results


async def calls(findings: int, rows: int) -> dict[str, tuple[int, float, int]]:
    """By tool: how many calls, the longest in seconds, and the largest in tokens."""
    tokenizer = Tokenizer.from_file(hf_hub_download(_TOKENIZER, "tokenizer.json")).compile()
    seen: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def stand_in(purpose: str, prompt: str, *_: object) -> dict[str, Any]:
        word, _, text = prompt.partition("speak of ")
        return {"value": text[:4] in word + text[4:]}

    async def call(tool: str, **arguments: Any) -> dict[str, Any]:
        while True:
            began = time.monotonic()
            result = await client.call_tool(tool, arguments)
            took, reply = time.monotonic() - began, result.structured_content
            if result.is_error or reply is None:
                raise RuntimeError(f"{tool}: {result.content}")
            # A client may pass on the text, the structure, or both.
            both = json.dumps(reply) + "".join(getattr(each, "text", "") for each in result.content)
            name = tool + " (not ready yet)" * (not reply["ready"])
            seen[name].append((took, len(tokenizer.encode(both).ids)))
            if reply["ready"]:
                return dict(reply)

    async def until_finished() -> dict[str, Any]:
        while (answer := await call("get_answer", run=run))["state"] == "running":  # noqa: ASYNC110
            await asyncio.sleep(2)
        return answer

    explanations = [
        {"name": f"speaks of {word} in any shade", "phrases": [word, f"{word} red", f"{word} blue"]}
        for word in WORDS[:findings]
    ]
    with TemporaryDirectory() as folder:
        write_notes(Path(folder, "notes.csv"), rows, 0, effect=0.6)
        async with endpoint(stand_in) as url:
            flags = [folder, "--show-texts", "-m", "stand-in", "--base-url", url]
            words = ["-m", "armchair", "mcp", *flags]
            server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
            async with Client(server) as client:
                listed = (await client.list_tools()).model_dump_json(exclude_none=True)
                seen["the list of tools"].append((0, len(tokenizer.encode(listed).ids)))
                await call("describe_table", data="notes.csv")
                first = {"question": "What sets the score?", "explanations": explanations[:-20]}
                run = (await call("start_study", **_STUDY, **first))["run"]
                await until_finished()
                await call("add_explanations", run=run, explanations=explanations[-20:] + [{}] * 50)
                answer = await until_finished()
                if answer["explanations"] != findings:
                    raise RuntimeError(f"It ended with {answer['explanations']} findings.")
                for page in range(2, answer["pages"] + 1):
                    await call("get_answer", run=run, page=page)
                await call("show_finding", run=run, finding=answer["rows"][0]["finding"])
                await call("read_examples", run=run)
                await call("stop_or_resume", run=run, action="stop")
                await call("describe_table")
                await call("export_study", run=run)
    return {
        tool: (len(each), max(s for s, _ in each), max(tokens for _, tokens in each))
        for tool, each in seen.items()
    }
