"""One look-up in a source, by a model that says whatever it is told to."""

from pathlib import Path

from armchair.agent.settings import Settings
from armchair.agent.workbench import open_workbench
from armchair.evals.in_process import InProcess
from armchair.evals.scratch import ScratchStore
from armchair.memory.records import Entity, Property
from armchair.tools.progress import Reporter
from armchair.tools.sources.library import Library


def number(name, question, unit=""):
    return Property.define(name=name, kind="number", question=question, unit=unit)


class Notes(Reporter):
    def __init__(self):
        self.said = []

    def note(self, text):
        self.said.append(text)


async def look_up(origin, name, prop, said=None, others=(), context=""):
    def answer(purpose, *_):
        return {"value": said if purpose == "cell" else True}

    store = ScratchStore()
    entity, *_ = known = [
        Entity(id=each, population_id="p", name=each, part="exploration", context=context)
        for each in (name, *others)
    ]
    store.add(*known)
    settings = Settings(model="m", base_url="http://127.0.0.1:1")
    async with open_workbench(
        store, settings, Reporter(), [origin], lambda *_: InProcess(answer)
    ) as bench:
        return await bench.sources[0].look_up(entity, prop)


def library(text, name="page.md", reporter=None):
    Path("docs").mkdir(exist_ok=True)
    Path("docs", name).write_text(text, encoding="utf-8")
    return Library(Path("docs"), reporter or Reporter())
