"""Models that think before they answer, and the ways in which each server is told how much."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import armchair
from armchair.memory.records import EndpointError, InputError
from armchair.tools.models.replies import without_thoughts
from armchair.tools.progress import Reporter
from support import world
from support.endpoint import Failure, Text, purpose_of

pytestmark = pytest.mark.usefixtures("unjudged")

AGE = {"age": ["How old is it?", "0-120"]}
ANSWER = '{"value": 42}'


def ages(endpoint, count=3, **options):
    return armchair.table(AGE, entities=world.beast_names(0, count), **endpoint.options | options)


def thinker(style, length=lambda name: random.Random(name).randint(200, 2000)):
    """A word of its thought is a token, and its first guess is wrong."""

    def script(body):
        tokens, room = length(world.entity_of(body)), body["max_tokens"]
        thought = 'Not {"value": 7}' + " hm" * min(tokens, room)
        shown = {"hidden": "", "tagged": f"<think>{thought}", "unopened": thought}.get(style)
        if tokens + 10 <= room:
            return Text(f"{shown}</think>\n{ANSWER}" if shown else ANSWER, written=tokens + 10)
        if style == "groq":
            return Failure(400, "Failed to validate JSON.", more={"failed_generation": ""})
        return Text(shown, "length", written=room)

    return script


@pytest.fixture
def notes():
    reporter = Reporter()
    reporter.said = []
    reporter.note = reporter.said.append
    return reporter


@pytest.mark.parametrize("style", ["hidden", "tagged", "unopened", "groq"])
def test_a_thought_of_any_form_gets_room_at_the_cost_of_one_call(serve, style):
    endpoint = serve(thinker(style))
    assert ages(endpoint, 80).frame.age.tolist() == [42] * 80
    assert len(endpoint.requests) == 81


def test_the_room_falls_again_after_one_long_thought(serve):
    first = world.beast_names(0, 1)[0]
    endpoint = serve(thinker("hidden", lambda name: 9000 if name == first else 200))
    assert set(ages(endpoint, 70, concurrency=1).frame.age) == {42}
    assert endpoint.requests[-1]["max_tokens"] == 315


@given(st.text(), st.sampled_from(["", "<think>"]), st.sampled_from(["70", ANSWER]))
def test_nothing_of_a_thought_reaches_the_answer(thought, opening, answer):
    assert without_thoughts(f"{opening}{thought}</think>\n\n{answer}") == answer
    assert without_thoughts(f"<think>{thought.replace('<', '')}") == ""


def test_a_first_guess_lends_the_answer_neither_its_value_nor_its_doubt(serve):
    tokens = [('{"value": ', {}), ("50", {"50": 0.3, "90": 0.7}), ("}</think>", {}), ("70", {})]
    made = ages(serve(lambda body: Text('{"value": 50}</think>70', tokens=tokens)), 1)
    assert (made.frame.age[0], made.cells.doubt[0]) == (70, 0)


def forecasts(notes):
    found = (re.search(r"Forecast: .* and \$([\d.]+\d)", text) for text in notes.said)
    return [float(match[1]) for match in found if match]


@pytest.mark.parametrize("script", [thinker("hidden"), lambda body: {"value": 42}])
def test_the_forecast_is_near_the_spend(serve, notes, monkeypatch, script):
    monkeypatch.setattr("armchair.agent.forecast.LARGE", 100)
    options = {"price": (10, 10), "cost_limit": 100}
    dry = ages(serve(script), 150, dry_run=True, **options).run.preview.forecast.cost
    spent = ages(serve(script), 150, reporter=notes, **options).run.status.spend.cost
    assert all(spent / 1.5 < cost < spent * 1.5 for cost in (dry, forecasts(notes)[0]))


def test_the_forecast_is_said_again_when_the_spend_departs_from_it(serve, notes, monkeypatch):
    monkeypatch.setattr("armchair.agent.forecast.LARGE", 100)
    endpoint = serve(thinker("hidden", lambda name: 100 if len(endpoint.requests) < 30 else 900))
    ages(endpoint, 100, price=(1, 100), cost_limit=100, concurrency=2, reporter=notes)
    assert any(text.startswith("The cost has changed") for text in notes.said)
    assert forecasts(notes)[1] > 1.25 * forecasts(notes)[0]


def template(thinks, effort):
    return {"chat_template_kwargs": {"enable_thinking": thinks}, "reasoning_effort": effort}


@pytest.mark.parametrize(
    ("name", "least", "low"),
    [
        ("openai", {"reasoning_effort": "none"}, {"reasoning_effort": "low"}),
        ("ollama", {"reasoning_effort": "none"}, {"reasoning_effort": "low"}),
        ("openrouter", {"reasoning": {"effort": "none"}}, {"reasoning": {"effort": "low"}}),
        ("llamacpp", template(False, "none"), template(True, "low")),
        (
            "anthropic",
            {"thinking": {"type": "disabled"}},
            {"thinking": {"type": "enabled", "budget_tokens": 2048}, "max_tokens": 4096},
        ),
    ],
)
def test_each_provider_is_told_the_effort_in_its_own_form(serve, provider, name, least, low):
    endpoint = serve(lambda body: {"value": 42})
    for effort in (None, "low", "default"):  # one run, whose answers are not reused across efforts
        ages(endpoint, 1, run="r", reasoning_effort=effort, **provider(name, endpoint))
    unasked, asked, own = endpoint.requests
    assert least.items() <= unasked.items()
    assert low.items() <= asked.items()
    assert not least.keys() & own.keys()


def test_plans_keep_the_models_own_effort(serve, provider):
    endpoint = serve()
    claim = "Beasts that are heavier live longer"
    armchair.test(claim, dry_run=True, **provider("ollama", endpoint))
    efforts = {purpose_of(body): body.get("reasoning_effort") for body in endpoint.requests}
    assert (efforts["cell"], efforts["names"]) == ("none", None)


def test_an_unknown_server_is_asked_for_less_only_once_it_has_reasoned(serve):
    plain, thinking = serve(lambda body: {"value": 42}), serve(thinker("hidden"))
    ages(plain), ages(thinking)
    assert [body.get("reasoning_effort") for body in plain.requests] == [None] * 3
    assert [body.get("reasoning_effort") for body in thinking.requests] == [None] + ["none"] * 3
    assert template(False, "none").items() <= thinking.requests[-1].items()


@pytest.mark.parametrize(
    ("message", "least"),
    [
        ("'reasoning_effort' does not support 'none'. Try 'minimal', 'low' or 'high'.", "minimal"),
        ("`reasoning_effort` must be one of `low`, `medium`, or `high`", "low"),
        ("Budget 0 is invalid. This model only works in thinking mode.", "minimal"),
        ("Reasoning is mandatory for this endpoint and cannot be disabled.", "minimal"),
        ("Unrecognized request argument supplied: reasoning_effort", None),
    ],
)
def test_the_least_effort_that_a_model_takes_is_found_in_one_call(serve, provider, message, least):
    endpoint = serve(
        lambda body: (
            {"value": 42} if body.get("reasoning_effort") == least else Failure(400, message)
        )
    )
    assert set(ages(endpoint, 20, **provider("groq", endpoint)).frame.age) == {42}
    assert len(endpoint.requests) == 21


def test_claude_is_asked_to_think_adaptively_where_it_takes_no_budget(serve, provider):
    refusal = Failure(400, '"thinking.type.enabled" is not supported. Use "thinking.type.adaptive"')
    endpoint = serve(lambda body: refusal if "budget_tokens" in body["thinking"] else {"value": 42})
    ages(endpoint, 1, reasoning_effort="high", **provider("anthropic", endpoint))
    assert endpoint.requests[-1]["output_config"] == {"effort": "high"}
    assert "temperature" not in endpoint.requests[-1]


def test_an_effort_that_the_user_chose_is_never_dropped_in_silence(serve, cli):
    endpoint = serve(lambda body: Failure(400, "Unsupported parameter: 'reasoning_effort'"))
    with pytest.raises(EndpointError, match="Choose another --reasoning-effort"):
        ages(endpoint, reasoning_effort="high")
    assert len(endpoint.requests) == 1
    with pytest.raises(InputError, match="does not reason"):
        ages(endpoint, reasoning_effort="high", model="local", base_url=None)
    code, _, said = cli("run", "Why?", "--reasoning-effort", "lots", *endpoint.flags)
    assert (code, "'medium'" in said) == (2, True)
