"""A small, made-up Wikidata: poets of an imaginary prize, and others who share their names."""

import asyncio
import re

import duckdb

from armchair.memory.records import Population
from benchmarks.reading.stand_in import DISAMBIGUATION, HUMAN, Item

from .endpoint import purpose_of

LAUREATES = Population(id="p1", name="Quill laureates", singular="Quill laureate", realm="people")
COLUMNS = {
    "birth_year": ["In which year was this poet born?", "1700-2000"],
    "lifespan": ["How old was this poet at death?", "0-120"],
}
PRIZE = "Q100"
FIELDS = {
    "P569": ["date of birth", "birth year"],
    "P570": ["date of death"],
    "P2048": ["height"],
    "P1082": ["population"],
    "P21": ["sex or gender"],
    "P26": ["spouse"],
    "P136": ["genre"],
    "Q11573": ["metre"],
    "Q999": ["cubit of Ur"],
    "Q6581072": ["female"],
    "Q6581097": ["male"],
    "Q50": ["lyric poetry", "lyric"],
}


def statement(datatype, value, rank="normal", **qualifiers):
    snak = {"snaktype": value if isinstance(value, str) else "value", "datatype": datatype}
    if not isinstance(value, str):
        snak["datavalue"] = {"value": value}
    dated = {id: [date(f"+{year}-00-00", 9)["mainsnak"]] for id, year in qualifiers.items()}
    return {"mainsnak": snak, "rank": rank, "qualifiers": dated}


def date(day, precision=11, **more):
    return statement("time", {"time": f"{day}T00:00:00Z", "precision": precision}, **more)


def amount(number, unit="1", **more):
    unit = unit if unit == "1" else f"http://www.wikidata.org/entity/{unit}"
    return statement("quantity", {"amount": f"{number:+}", "unit": unit}, **more)


def item(id, **more):
    return statement("wikibase-item", id if id.endswith("value") else {"id": id}, **more)


def qualified(said, qualifier):
    return said | {"qualifiers": {qualifier: [item("Q50")["mainsnak"]]}}


def poet(number, name=None, **fields):
    name = name or f"Poet Number{number}"
    born = 1800 + number
    died = born + 90 - number // 2 - number % 7
    usual = {
        "links": {"P31": [HUMAN], "P166": ["Q101"]},
        "title": name,
        "text": f"{name} (2 May {born} - 1 May {died}) was a poet.\n\n== Life ==\nIt was quiet.",
        "claims": {"P569": [date(f"+{born}-05-02")], "P570": [date(f"+{died}-05-01")]},
    }
    return Item(f"Q{1000 + number}", name, **usual | fields)


def namesake(number, name, kind="footballer"):
    links = {"P31": [DISAMBIGUATION if kind == "disambiguation" else HUMAN]}
    return Item(f"Q{5000 + number}", name, links=links, title=f"{name} ({kind})", text="Born 1990.")


def classes():
    return [
        Item(PRIZE, "Quill Prize"),
        Item("Q101", "Quill Prize for Verse", links={"P279": [PRIZE]}),
        Item("Q102", "Order of the Inkpot"),
        *(Item(id, label, aliases) for id, (label, *aliases) in FIELDS.items()),
    ]


def script(body):
    """A model that reads the poets' dates from the text that it is shown."""
    prompt = body["messages"][-1]["content"]
    if purpose_of(body) == "scope":
        return {"plural": "Quill laureates", "singular": "Quill laureate", "realm": "people"}
    if purpose_of(body) == "span":
        is_span = "at death" in prompt.splitlines()[-1]
        return {"start": "birth", "end": "death"} if is_span else {"start": "none", "end": "none"}
    years = re.search(r"May (\d+) - 1 May (\d+)", prompt)
    question = re.search(r"(?m)^Question: (.*)", prompt)[1]
    if years and re.search("born|birth|death", question):
        return {"value": int(years[2 if "death" in question else 1])}
    return {"value": True if years and "died?" in question else None}


async def titles_for(bench_with, names, population=LAUREATES):
    async with bench_with(names, population, read="wikipedia") as (bench, entities):
        found = await asyncio.gather(*map(bench.reader.document, entities))
    return [each and each.page.title for each in found]


def query(run, sql):
    with duckdb.connect(run.path / "run.duckdb", read_only=True) as database:
        return database.sql(sql).df()
