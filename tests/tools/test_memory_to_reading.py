"""A sweep from memory, and the run that repeats it by reading."""

import re
import shlex
from pathlib import Path

import pytest

import armchair
from armchair.memory.records import InputError
from support import wikimedia
from support.endpoint import prompt_of, purpose_of
from support.wikimedia import poet, query

QUESTION = "What makes a Quill laureate live long?"
NAMES = [f"Poet Number{number}" for number in range(45)]
COLUMNS = {"bees": ["Did this poet keep bees?", "binary"], **wikimedia.COLUMNS}


def script(body):
    """It misremembers that those born later lived longer. It reads that they did not."""
    prompt = prompt_of(body)
    if "Text: " in prompt and "keep bees?" in prompt:
        return {"value": True if "kept bees" in prompt else None}
    if "Text: " in prompt or purpose_of(body) in ("scope", "span"):
        return wikimedia.script(body)
    if purpose_of(body) != "cell" or not (named := re.search(r"Number(\d+)", prompt)):
        return {"value": False}
    number = int(named[1])
    if "keep bees?" in prompt:
        return {"value": number % 3 == 0}
    return {"value": 1800 + number if "born?" in prompt else 40 + number + number % 5}


@pytest.fixture
def remembered(serve):
    options = {"properties": COLUMNS, "outcome": "lifespan", "hypotheses": 2, "run": "memory"}
    return armchair.run(QUESTION, entities=NAMES, **options, **serve(script).options)


def test_the_printed_command_reads_the_same_rows_and_shows_both(wiki, remembered):
    poets = map(poet, range(len(NAMES)))
    wiki(*(poet(n, text=p.text + " She kept bees." * (n % 2)) for n, p in enumerate(poets)))
    _, _, question, *flags = shlex.split(remembered.command_to_read)
    given = dict(zip(flags[::2], flags[1::2], strict=True))
    model = {"model": given["-m"], "base_url": given["--base-url"]}
    run = armchair.run(question, from_run=given["--from"], read=given["--read"], **model)

    rows, before = (each.answer.set_index("explanation") for each in (run, remembered))
    assert set(rows.index) == {"birth_year", "bees_mentioned"}
    born = rows.loc["birth_year"]
    assert born.effect < 0 < born.memory_effect == before.loc["birth_year"].effect
    assert (born.grade, born.memory_grade) == ("estimated", "estimated")
    assert rows.loc["bees_mentioned"].memory_grade == before.loc["bees"].grade
    assert "From memory" in str(run.digest) and "From memory" not in str(remembered.digest)
    assert run.command_to_read is None and len(run.ranked()) == 2
    assert query(run, "FROM cells WHERE state = 'estimated' AND address = ''").empty
    assert list(query(run, "SELECT name FROM entities ORDER BY seq")["name"]) == NAMES
    run.export("out")
    for name in ("findings.md", "answer.tex", "index.html"):
        assert "From memory" in Path("out", name).read_text(encoding="utf-8")
    assert len(armchair.resume(run.path).ranked()) == 2


def test_a_repeat_takes_no_other_inputs(remembered, serve):
    with pytest.raises(InputError, match="repeat the earlier run's"):
        armchair.run(
            QUESTION, from_run="memory", read="wikipedia", outcome="bees", **serve().options
        )
