import pytest

from armchair.agent.findings import describe_findings
from armchair.agent.planning.claims import is_a_claim, states_a_direction
from armchair.memory import records
from armchair.memory.store import Store


def confirmed(store, id, p):
    x, y = (
        records.Property.define("p", name=f"{id}{n}", kind="number", question="?") for n in "xy"
    )
    store.add(
        x,
        y,
        records.Hypothesis(id=id, claim=id, population_id="p"),
        records.Design(id=id, exposure_id=x.id, outcome_id=y.id, direction=1),
        records.Registration(id=id, method="m", direction=1, levels=(None, None), entity_ids=[]),
    )
    if p is not None:
        result = records.Association(
            method="m", n=60, effect=0.3, interval=(0, 0.5), direction=1, p=p, contrast=None
        )
        store.add(
            records.Test(
                id=id,
                hypothesis_id=id,
                part="confirmation",
                cell_ids=[],
                entities=60,
                result=result,
            )
        )


def test_a_grade_is_revised_as_more_confirmations_are_registered(tmp_path):
    with Store(tmp_path / "run.duckdb") as store:
        store.add(records.Population(id="p"))
        confirmed(store, "a", 0.03)
        assert describe_findings(store)["a"].grade == "replicated"
        confirmed(store, "unfinished", None)
        assert describe_findings(store)["a"].grade == "not_found"
        confirmed(store, "b", 0.001)
        assert describe_findings(store)["a"].q == pytest.approx(0.045)


def test_a_yes_or_no_question_is_tested_as_asked():
    assert is_a_claim("Do taller trees live longer?")
    assert not is_a_claim("Are there patterns among trees?")
    assert not is_a_claim("What makes trees tall?")


def test_a_claim_without_a_direction_is_not_given_one():
    assert states_a_direction("Height is linked to a longer life")
    assert not states_a_direction("Height is unrelated to lifespan")
