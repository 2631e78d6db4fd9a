"""The time and size of each reply of a real server, through the SDK's client."""

import asyncio
import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import hf_hub_download
from mcp import Client, StdioServerParameters
from tokenizers import Tokenizer

from ..speed.endpoint import endpoint
from .notes import WORDS, says_no, write_notes

_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"  # a token for each digit, so it counts high
_STUDY: dict[str, Any] = {"data": "notes.csv", "text": "note", "outcome": "score"}


async def calls(findings: int, rows: int) -> dict[str, tuple[int, float, int]]:
    """By tool: how many calls, the longest in seconds, and the largest in tokens."""
    tokenizer = Tokenizer.from_file(hf_hub_download(_TOKENIZER, "tokenizer.json")).compile()
    seen: dict[str, list[tuple[float, int]]] = defaultdict(list)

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
            await asyncio.sleep(10)
        return answer

    explanations = [
        {"name": f"speaks of {word} and the like", "phrases": [word, WORDS[n - 97], WORDS[n - 211]]}
        for n, word in enumerate(WORDS[:findings])
    ]
    with TemporaryDirectory() as folder:
        write_notes(Path(folder, "notes.csv"), rows, 0, effect=0.6)
        async with endpoint(says_no) as url:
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
                    raise RuntimeError(f"It ended short: {answer | {'rows': []}}")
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
