"""What keeps an assistant from fooling itself, or from taking more than it was given."""

import os
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.assistant import worker
from armchair.assistant.desk import Desk, Request
from armchair.assistant.grant import Grant
from armchair.memory.store import StoreBusy
from armchair.plans import load_sweep
from armchair.tools.stats.association import Column, Frame, explore
from armchair.tools.stats.discovery import share_of_a_late_test
from armchair.tools.stats.precedents import beside, scores_of
from benchmarks.assistant.notes import WORDS, write_notes
from support import world

LIFESPAN = {"name": "lifespan", "kind": "number", "question": world.TRAITS["live longer"][1]}
WEIGHT = {"name": "weight", "kind": "number", "question": "How heavy is this beast?"}


def desk_on(endpoint, shows_texts=False, works=True, **options):
    grant = Grant.of(Path(), endpoint.options | options, shows_texts)

    def carry_on(run):
        ticket = worker.issue_ticket(run, os.getpid())
        if works:
            worker.work(ticket, grant.options)

    return Desk(grant, carry_on)


def start(desk, data=None, text=None, group=None, **plan):
    request = Request(load_sweep({"question": "Why?"} | plan), data, text, group)
    return desk.start(request, *desk.place(request)).run


@given(st.integers(0, 50), st.lists(st.integers(1, 60), max_size=80))
def test_late_tests_never_spend_more_than_one_level(first, rounds):
    spent = 0
    for added, late in zip(rounds, accumulate(rounds), strict=True):
        spent += added * share_of_a_late_test(late - added, added, first + late) / (first + late)
    assert spent < 1


@pytest.mark.parametrize("kind", ["number", "binary"])
def test_a_blend_of_what_did_well_on_noise_passes_alone_but_not_beside_its_parts(kind):
    rng, alone, left = np.random.default_rng(0), [], []
    for _ in range(100):
        y = rng.normal(size=120) if kind == "number" else rng.integers(0, 2, 120).astype(float)
        tried = (rng.random((40, 120)) < 0.1).astype(float)
        blend = tried[np.argsort(tried @ (y - y.mean()))[-8:]].max(axis=0)
        frame = Frame(Column("x", "binary", list(blend)), Column("y", kind, list(y)))
        alone.append(result := explore(frame, 0))
        earlier = [scores_of(dict(enumerate(each)), "binary") for each in tried]
        left.append(2 * beside(frame, earlier, result).p)
    assert np.mean([each.p < 0.05 for each in alone]) > 0.9
    assert np.mean(np.array(left) < 0.05) <= 0.05


def test_a_blend_earns_no_grade_and_a_copy_of_the_table_is_no_fresh_start(serve):
    table, desk = write_notes(Path("notes.csv"), 150, 1), desk_on(serve())
    has = pd.DataFrame({word: table.note.str.contains(f" {word} ") for word in WORDS[:6]})
    table["score"] += 1.1 * has.sum(axis=1)
    table.to_csv("notes.csv", index=False)
    parts = [{"name": word, "phrases": [word]} for word in WORDS[:6]]
    run = start(desk, "notes.csv", "note", outcome="score", explanations=parts)
    desk.add(run, [{"name": "blend", "phrases": WORDS[:6]}])
    (blend,) = (row for row in desk.answer(run, 1).rows if row.explanation == "blend")
    assert (blend.grade, blend.interval[0] > 0) == ("lead", True)
    assert "whose results its proposer could see" in blend.note

    cut = table.sample(frac=0.6, random_state=0).assign(points=lambda rows: -np.exp(rows.score))
    cut[["points", "note"]].to_csv("cut.csv", index=False)
    with pytest.raises(armchair.ArmchairError, match=f"same entities and outcome as {run}"):
        start(desk, "cut.csv", "note", outcome="points", explanations=parts)
    with pytest.raises(armchair.ArmchairError, match="another `text` or `group`"):
        start(desk, "notes.csv", "note", "none", outcome="score", explanations=parts)
    assert [path.name for path in Path("runs").iterdir()] == [Path(run).name]
    with pytest.raises(armchair.ArmchairError, match="--show-texts"):
        desk.examples(run, None, "extremes", 1)


def test_a_question_from_memory_is_known_again_and_the_cap_covers_every_study(serve):
    endpoint, beasts = serve(), {"plural": "beasts", "singular": "beast"}
    desk = desk_on(endpoint, sample_size=30)
    run = start(desk, population=beasts, outcome=LIFESPAN, explanations=[WEIGHT])
    assert desk.answer(run, 1).rows[0].grade == "estimated"
    assert len(desk.examples(run, None, "random", 1).examples) < 20
    reworded = LIFESPAN | {"question": f"In years: {LIFESPAN['question']}"}
    again = start(desk, population=beasts, outcome=reworded, explanations=[WEIGHT])
    for read in (lambda: desk.answer(again, 1), lambda: desk.export(again)):
        with pytest.raises(armchair.ArmchairError, match=f"same entities and outcome as {run}"):
            read()

    spent = len(endpoint.requests)
    desk = desk_on(endpoint, sample_size=30, call_limit=spent + 5)
    third = start(desk, population=beasts, outcome=WEIGHT, explanations=[LIFESPAN])
    assert "limit" in desk.answer(third, 1).progress and len(endpoint.requests) <= spent + 5

    other = serve()  # a later server's own model and address are used, or nothing is
    desk_on(other, sample_size=30, model="another").resume(third)
    assert "change of the model" in desk.answer(third, 1).progress
    assert other.requests == [] and len(endpoint.requests) <= spent + 5


def test_a_message_that_quotes_a_text_is_withheld_and_a_stopped_job_is_called_off(serve):
    table = write_notes(Path("notes.csv"), 100, 0).astype(str)
    table.to_csv("clean.csv", index=False)
    table.loc[3, "score"] = "my neighbour has gout, I hear"
    table.to_csv("notes.csv", index=False)
    for shows_texts in (False, True):
        with pytest.raises(armchair.ArmchairError) as refusal:
            start(desk_on(serve(), shows_texts), "notes.csv", "note", outcome="score")
        assert ("gout" in str(refusal.value)) == shows_texts

    desk = desk_on(serve(), works=False)
    run = start(desk, "clean.csv", "note", outcome="score", explanations=["Is this text long?"])
    assert (desk.answer(run, 1).state, desk.answer(run, 1).waiting) == ("running", 1)
    assert desk.stop(run).state == "stopped"


def test_a_job_waits_for_a_server_that_is_reading_its_run(serve, monkeypatch):
    refusals, carry_on = [StoreBusy("Another program has it open.")] * 2, worker._carry_on

    def once_it_is_free(*job):
        if refusals:
            raise refusals.pop()
        carry_on(*job)

    monkeypatch.setattr(worker, "_carry_on", once_it_is_free)
    write_notes(Path("notes.csv"), 100, 0)
    some = [{"name": "some", "phrases": WORDS[:9]}]
    run = start(desk := desk_on(serve()), "notes.csv", "note", outcome="score", explanations=some)
    assert desk.answer(run, 1).state == "finished"


def test_an_assistant_can_say_how_many_entities_are_named(serve):
    desk, beasts = desk_on(serve()), {"plural": "beasts", "singular": "beast"}
    plan = {"question": "Why?", "population": beasts, "outcome": LIFESPAN, "explanations": [WEIGHT]}
    request = Request(load_sweep(plan), sample_size=30)
    run = desk.start(request, *desk.place(request)).run
    assert desk.answer(run, 1).rows[0].n == 30
