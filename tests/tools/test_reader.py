"""What is kept of a model's reading, and for how long."""

import json
import re
from pathlib import Path

import pytest

import armchair
from benchmarks.reading import planted
from support.checking import Notes
from support.endpoint import prompt_of
from support.wikimedia import query

AGE = {"age": ["How old is this worker?", "0-120"]}
MASS = {"mass": ["How heavy is it, in kg?", "number"]}
LEFT = {"left": ["Did this worker leave the job?", "binary"]}


def write(texts):
    Path("texts").mkdir(exist_ok=True)
    for name, text in texts.items():
        Path("texts", f"{name}.txt").write_text(text, encoding="utf-8")


def text_of(body):
    return json.loads(re.search(r"(?m)^Text: (.*)", prompt_of(body))[1])


def table(endpoint, columns, names=("P1",), **more):
    options = {"read": "texts", "run": "run", **endpoint.options, **more}
    return armchair.table(entities=list(names), properties=columns, **options)


def reading(reply):
    return lambda body: reply(text_of(body)) if "Text: " in prompt_of(body) else {"value": False}


@pytest.mark.parametrize(
    ("columns", "text", "quote", "value", "kept"),
    [
        (AGE, "I left in May.", "I am 52.", 52, False),
        (AGE, "I left in May.", "I left in May.", 52, False),
        (AGE, "I left in May.", "", 52, False),
        (AGE, "I left in 1952, with 520 others.", "", 52, False),
        (AGE, "I drive 52 miles.", "I drive 52 miles.", 52, False),
        (AGE, "We made 52 million.", "", 52, False),
        (AGE, "I left town. I have 52 goats.", "I left town.", 52, False),
        (MASS, "It weighs 5.97\u00d710²⁴ kg.", "", 5.97e24, True),
        (MASS, "It weighs 3 x 10^-5 kg.", "", 3e-5, True),
        (AGE, "My bus is the 52.", "I am 52.", 52, False),
        (AGE, "Well, I am fifty-two now.", "I am fifty-two", 52, True),
        (AGE, "我今年52岁。食堂很差。", "我今年52岁", 52, True),
        (AGE, "Ich bin 52,5 Jahre alt.", "", 52.5, True),
        (LEFT, "I never left the job.", "I left the job.", True, False),
        (LEFT, "Al: Hi. I \u2018left\u2019 it. Bye.", "Al: I 'left' it ... Bye", True, True),
    ],
)
def test_a_number_or_quote_must_be_in_the_document(serve, columns, text, quote, value, kept):
    write({"P1": text})
    made = table(serve(reading(lambda _: {"quote": quote, "value": value})), columns)
    (cell,) = query(made.run, "SELECT state, value, quote FROM cells").itertuples()
    if kept:
        assert (cell.state, cell.value) == ("estimated", value) and cell.quote
    else:
        assert (cell.state, cell.quote) == ("not_stated", "")


def test_a_reply_deep_in_a_long_interview_is_read_with_its_question(serve):
    chat = "Interviewer: How was the canteen?\nParticipant: The soup was cold on most days.\n" * 60
    write({"P1": f"{chat}Interviewer: Did you leave the job?\nParticipant: No.\n{chat}"})
    asked = "Interviewer: Did you leave the job? Participant: No."
    endpoint = serve(reading(lambda text: {"quote": asked, "value": asked not in text}))
    made = table(endpoint, LEFT)
    (cell,) = query(made.run, "SELECT value, quote FROM cells").itertuples()
    assert cell.value == 0 and asked in cell.quote and "soup" not in cell.quote


def test_a_cell_is_read_again_only_when_its_document_changes(serve):
    def ages():
        return table(endpoint, AGE, ["P1", "P2", "P3", "P4"]).frame["age"].fillna(0).tolist()

    endpoint = serve(reading(lambda text: {"value": int(re.search(r"\d+", text)[0])}))
    write({"P1": "I am 34.", "P2": "I am 41.", "P4": "I am 60."})
    assert ages() == [34, 41, 0, 60]
    Path("texts/P2.txt").unlink()
    write({"P1": "I am 43.", "P3": "I am 29."})
    assert ages() == ages() == [43, 0, 29, 60]
    assert sum("Text: " in prompt_of(body) for body in endpoint.requests) == 5


def test_a_resumed_study_is_tested_again_on_documents_that_changed(serve):
    def herds(nets):
        return {f"P{n}": f"I own {n + 10} goats. I own {nets(n)} nets." for n in range(40)}

    write(herds(lambda n: n + 100))
    run = armchair.test(
        "Goats go with nets",
        entities=[f"P{n}" for n in range(40)],
        properties={a: [f"How many {a} had this one?", "0-999"] for a in ("goats", "nets")},
        exposure="goats",
        outcome="nets",
        read="texts",
        run="run",
        **serve(lambda body: planted.read(prompt_of(body))).options,
    )
    assert run.finding("h1").effect > 0.9
    write(herds(lambda n: 500 + n * 17 % 7))
    Path("texts/P3.txt").unlink()
    finding = armchair.resume("run", reporter=(notes := Notes())).finding("h1")
    assert finding.grade == "not_found" and any("read again" in note for note in notes.said)
    cells = [cell for row in finding.rows for cell in (row.exposure, row.outcome) if cell]
    assert not any("P3.txt" in cell.address or re.search(r"1\d\d n", cell.quote) for cell in cells)
    armchair.resume("run", reporter=(notes := Notes()))
    assert not any("read again" in note for note in notes.said)


def test_each_call_records_which_revision_answered(serve):
    write({"P1": "I am 34."})
    made = table(serve(reading(lambda _: {"value": 34})), AGE, model="an-alias")
    assert set(query(made.run, "SELECT revision FROM calls")["revision"]) == {"scripted"}
