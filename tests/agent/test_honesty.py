"""A finding says no more than its test showed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.agent.evidence import sizes
from armchair.agent.evidence.sentences import claim_of
from armchair.memory.folder import RunFolder
from armchair.memory.records import Finding, Population, Variable
from armchair.memory.store import Store
from armchair.report import rank, summary
from armchair.review import checking
from support.studies import PROPERTIES, Study

PAINTERS = Population(id="p", name="painters", realm="people")
intervals = st.tuples(st.floats(-1, 1), st.floats(-1, 1)).map(sorted).map(tuple)


def variable(name, **fields):
    return Variable(id=name, population_id="p", name=name, **{"yes_no": False} | fields)


def test_an_unchecked_finding_is_the_models_in_its_first_words_everywhere(serve, cli):
    study = Study(r=0.7)
    run = study.test(serve(study.script))
    claim = "In the model's estimates, speed is higher among entities with higher size"
    assert run.ranked()[0].claim == claim
    assert run.ranked()[0].summary.startswith("The model's estimates")
    assert all(claim in cli(command, "run")[1] for command in ("findings", "digest"))
    assert claim in run.export().with_name("findings.csv").read_text()
    checked = armchair.resume("run", check=study.table()).ranked()[0]
    assert checked.claim == "Speed is higher among entities with higher size"


@pytest.mark.parametrize("said", ["Among women, big ones were faster in 1850", "Most are fast"])
def test_the_headline_is_the_test_and_not_the_words_that_came_with_it(serve, said):
    study = Study(r=0.7)
    design = {"exposure": "size", "outcome": "speed", "direction": "positive"}
    options = {"entities": study.names, "properties": PROPERTIES, **serve(study.script).options}
    (finding,) = armchair.test(said, **design, **options).ranked()
    assert finding.claim.endswith("estimates, speed is higher among entities with higher size")
    assert finding.asked == said


@given(intervals, st.sampled_from([-1, 1]))
def test_small_and_null_are_said_only_where_no_moderate_effect_is_left(interval, direction):
    held = Finding(id="h", claim="", grade="estimated", interval=interval)
    allowed = sizes.as_claimed(held, interval, direction)
    said = summary.not_found(held, *allowed, "30 beasts", confirmed=True) + rank.size_of(held)
    if "small" in said or sizes.rules_out(*allowed):
        assert max(map(abs, interval)) < 0.3


@pytest.mark.parametrize(
    ("outcome", "sign", "ending"),
    [
        (variable("x", phrase="were recognised late"), 1, "were more often recognised late"),
        (variable("x", phrase="died poor"), -1, "less often died poor"),
        (variable("x", phrase="had worse childhoods"), 1, "had worse childhoods"),
        (variable("Oscars won"), 1, "have more Oscars won"),
        (variable("number of children"), -1, "have fewer children"),
        (variable("was deposed", yes_no=True), 1, "were more often deposed"),
    ],
)
def test_claims_are_sentences(outcome, sign, ending):
    cause = variable("self-taught", phrase="were self-taught")
    assert claim_of(PAINTERS, cause, outcome, sign) == f"Painters who were self-taught {ending}"


@pytest.mark.parametrize(
    ("cause", "outcome", "claim"),
    [
        ("pupils", "year of birth", "Year of birth is earlier among painters with more pupils"),
        ("age at debut", "GDP", "GDP is lower among painters with higher age at debut"),
    ],
)
def test_amounts_are_higher_or_lower_among_a_group(cause, outcome, claim):
    assert claim_of(PAINTERS, variable(cause), variable(outcome), -1) == claim


def test_a_group_that_names_the_class_is_the_subject():
    court, poor = variable("x", phrase="were court painters"), variable("y", phrase="died poor")
    assert claim_of(PAINTERS, court, poor, -1) == "Court painters less often died poor"


@pytest.mark.parametrize("grade", ["estimated", "checked"])
def test_undoing_every_correction_restores_the_finding(serve, grade):
    study = Study(r=0.65, n=60)
    run = study.test(serve(study.script), check=study.table() if grade == "checked" else None)
    before = run.finding("h1")
    rows = [row for row in before.rows if row.part == "confirmation"]
    largest = sorted(rows, key=lambda row: -row.exposure.value)[:6]
    for row in largest:
        run.correct(row.entity, "speed", 1, "I timed it")
    assert (before.grade, run.finding("h1").grade) == (grade, "not_found")
    for row in largest:
        run.undo(row.entity, "speed")
    after = run.finding("h1")
    assert (after.grade, after.p, after.checked_p) == (grade, before.p, before.checked_p)
    assert (after.summary, after.notes) == (before.summary, before.notes)


def test_mending_typos_in_ones_own_checks_gives_the_grade_of_the_right_values(serve):
    study = Study(r=0.8, n=60)
    run = study.test(serve(study.script), check_limit=16)
    typos = []
    with Store(RunFolder(run.path).database) as store:
        checking.start_checking(store, "h1")
        while (queue := checking.queue(store, "h1")).entity:
            size, value = study.truth.loc[queue.entity.name, ["size", queue.prop.name]]
            if queue.prop.name == "speed" and size > 108:
                typos.append(queue.entity.name)
                value /= 10
            checking.check(store, "h1", queue.entity.id, queue.prop.id, str(value))
    assert typos
    assert run.finding("h1").grade != "checked"
    for name in typos:
        run.correct(name, "speed", study.truth.speed[name], "a typo")
    assert run.finding("h1").grade == "checked"
