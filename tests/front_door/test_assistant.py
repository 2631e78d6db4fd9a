"""`armchair mcp`, in a subprocess, through the SDK's own client."""

import asyncio
import json
import os
import re
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
from mcp import Client, StdioServerParameters

import armchair
from benchmarks.assistant.notes import WORDS, write_notes
from support import world
from support.endpoint import prompt_of, purpose_of

NOTES = {
    "question": "What sets the score?",
    "data": "notes.csv",
    "text": "note",
    "outcome": "score",
}


class Assistant:
    def __init__(self, client):
        self.client, self.told = client, []

    async def __call__(self, tool, **arguments):
        """The reply, or the words of an error."""
        while True:
            result = await self.client.call_tool(tool, arguments)
            self.told.append(result.content[0].text)
            if result.is_error or result.structured_content["ready"]:
                return self.told[-1] if result.is_error else result.structured_content

    async def answer(self, run):
        answer = await self("get_answer", run=run, wait=50)
        return await self.answer(run) if answer["state"] == "running" else answer


@asynccontextmanager
async def assistant(*flags):
    command = ["-m", "armchair", "mcp", "given", *flags]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    async with Client(server, read_timeout_seconds=120) as client:
        yield Assistant(client)


@pytest.fixture(autouse=True)
def _given():
    Path("given").mkdir()


def rows_of(answer):
    return {row["explanation"]: row for row in answer["rows"]}


async def test_an_assistant_studies_texts_and_bad_calls_stop_nothing(serve):
    write_notes(Path("given/notes.csv"), 300, 0, effect=1.0)
    Path("outside.csv").write_text("a,b\n1,2\n")
    Path("given/link.csv").symlink_to("../outside.csv")
    Path("given/.keys.csv").write_text("key\nsecret\n")

    def reads(body):
        return {"value": any(f"{word} " in prompt_of(body) for word in WORDS[10:20])}

    async with assistant("--show-texts", *serve(reads).flags) as call:
        tools = (await call.client.list_tools()).tools
        assert len(tools) <= 8 and all(tool.output_schema for tool in tools)
        taken = {name for tool in tools for name in tool.input_schema["properties"]}
        assert not taken & {"model", "base_url", "cost_limit", "check", "read", "seed"}
        assert "notes.csv" in (await call("describe_table"))["tables"]
        columns = (await call("describe_table", data="notes.csv"))["columns"]
        assert [column["kind"] for column in columns] == ["text", "number"]

        for path in (
            "../outside.csv",
            str(Path("outside.csv").absolute()),
            "link.csv",
            ".keys.csv",
        ):
            assert "outside the folder" in await call("describe_table", data=path)
        assert "outside the folder" in await call("start_study", **NOTES | {"data": "link.csv"})
        assert "no study" in await call("get_answer", run="nothing")
        assert "question" in await call("start_study", data=3)
        assert "malformed, at outcome" in await call("start_study", **NOTES | {"outcome": 3})

        first = [
            {"name": "early", "phrases": WORDS[:10]},
            {"name": "idle", "phrases": WORDS[50:55]},
        ]
        run = (await call("start_study", **NOTES, explanations=[*first, {"kind": 1}]))["run"]
        answer = await call.answer(run)
        assert (answer["state"], answer["refused_in_all"]) == ("finished", 1)
        assert {name: (row["grade"], row["n"]) for name, row in rows_of(answer).items()} == {
            "early": ("observed", 300),
            "idle": ("not_found", 300),
        }
        examples = (await call("read_examples", run=run))["examples"]
        assert examples[0]["outcome"] != examples[1]["outcome"] and len(examples) == 20

        later = [
            {"name": "second set", "question": "Does this text speak of the second set?"},
            {"name": "early again", "phrases": [*WORDS[:10], f"{WORDS[99]} red"]},
        ]
        again = await call("start_study", **NOTES | {"question": "Why?"}, explanations=later)
        assert (again["run"], again["accepted"]) == (run, 2)
        rows = rows_of(await call.answer(run))
        assert (rows["second set"]["grade"], rows["second set"]["n"]) == ("estimated", 180)
        assert rows["second set"]["proposed_by"] == "assistant, after results"
        assert rows["early"]["proposed_by"] == "assistant, before results"
        assert (
            rows["early again"]["grade"] == "lead" and "same as h1" in rows["early again"]["note"]
        )
        shown = await call("show_finding", run=run, finding="h3")
        assert "Beside the 2 explanations" in " ".join(shown["evidence"])
        for page in range(1, 8):
            await call("read_examples", run=run, finding="h1", order="random", page=page)

        told, export = " ".join(call.told), await call("export_study", run=run)
        assert "AI assistant, after results were seen (h3 to h4)" in export["methods"]
        assert "no more explanations" in await call("add_explanations", run=run, explanations=["a"])

    table = pd.read_csv(Path("given", export["folder"], "table.csv"))
    shown = pd.read_csv("given/notes.csv").note.map(lambda text: text in told)
    assert list(shown) == list(table.part == "exploration")
    assert not re.search(r"\brow \d", told)


async def test_a_study_outlives_a_killed_server_and_only_one_runs(serve):
    asked, released = threading.Event(), threading.Event()

    def script(body):
        if purpose_of(body) == "cell" and "heavy" in prompt_of(body):
            asked.set()
            released.wait(100)
        return world.script(body)

    endpoint = serve(script)
    study = {
        "question": "Why do some beasts live long?",
        "population": {"plural": "beasts", "singular": "beast"},
        "outcome": {
            "name": "lifespan",
            "kind": "number",
            "question": world.TRAITS["live longer"][1],
        },
        "explanations": [
            {"name": "weight", "kind": "number", "question": "How heavy is this beast?"}
        ],
    }
    flags = [*endpoint.flags, "--sample-size", "40"]
    async with assistant(*flags) as call:
        run = (await call("start_study", **study))["run"]
        assert await asyncio.to_thread(asked.wait, 100)
        (server,) = (each for each in psutil.Process().children() if "mcp" in each.cmdline())
        server.kill()
    async with assistant(*flags) as call:
        assert (await call("get_answer", run=run))["state"] == "running"
        assert "one study runs at a time" in await call("start_study", question="Why do bats fly?")
        released.set()
        answer = await call.answer(run)
        assert (answer["state"], answer["rows"][0]["grade"]) == ("finished", "estimated")
    cells = endpoint.prompts("cell")
    assert len(cells) == len(set(cells))
    held_out = {r.entity for r in armchair.open(Path("given", run)).finding("h1").rows}
    assert not any(name in json.dumps(call.told) for name in held_out)
