"""The limits and demands of hosted providers, in their own words."""

import time

import pytest

import armchair
from armchair.memory.records import EndpointError, InputError
from support.endpoint import Failure, Text, prompt_of
from support.world import beast_names, entity_of

# Plainly no private matter, so no call is spent on asking whether it is one.
AREA = {"area": ["What is the area of this country?", "0-120"]}
WORKSPACE = "wrkspc_01Made0Up"


def areas(options, names=None, **more):
    return armchair.table(AREA, entities=names or beast_names(0, 3), run="run", **options | more)


def groq(thought=300, a_minute=8000, prompt=lambda body: len(prompt_of(body)) // 4):
    """It counts the prompt and the output limit against the minute, before it writes anything."""

    def script(body):
        asked = prompt(body) + body["max_tokens"]
        if asked > a_minute:
            message = (
                "Request too large for model `kimi-thinking` on tokens per minute (TPM): "
                f"Limit {a_minute}, Requested {asked}, please reduce your message size."
            )
            return Failure(413, message, "rate_limit_exceeded")
        if thought > body["max_tokens"]:
            return Text("", "length", written=body["max_tokens"])
        return Text('{"value": 42}', written=thought)

    return script


def test_a_chosen_effort_reserves_what_replies_have_needed(serve, provider):
    endpoint = serve(groq())
    made = areas(provider("groq", endpoint), reasoning_effort="medium")
    assert made.frame.area.tolist() == [42] * 3
    assert [body["max_tokens"] for body in endpoint.requests] == [4096, 450, 450]


@pytest.mark.parametrize(("effort", "thought"), [("high", 300), (None, 5000)])
def test_a_limit_that_is_refused_shrinks_at_the_cost_of_one_call(serve, provider, effort, thought):
    endpoint = serve(groq(thought))
    made = areas(provider("groq", endpoint), beast_names(0, 20), reasoning_effort=effort)
    assert made.frame.area.tolist() == [42] * 20
    assert sum(body["max_tokens"] > 7900 for body in endpoint.requests) == 1


def test_a_prompt_that_is_too_large_by_itself_fails_alone(serve, provider):
    names = beast_names(0, 20)
    endpoint = serve(groq(prompt=lambda body: 9000 if entity_of(body) == names[1] else 100))
    made = areas(provider("groq", endpoint), names, concurrency=1)
    assert made.cells.state.tolist() == ["estimated", "failed", *["estimated"] * 18]


@pytest.mark.parametrize("reset", [None, 4_102_444_800])
def test_openrouters_daily_limit_stops_the_run_and_says_until_when(serve, provider, reset):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": f"{reset}000"} if reset else {}
    message = "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 requests"
    spent = Failure(429, message, more={"metadata": {"headers": headers}})
    endpoint = serve(lambda body: spent if len(endpoint.requests) == 3 else {"value": 42})
    midnight = (time.time() // 86_400 + 1) * 86_400
    until = time.strftime("%Y-%m-%d %H:%M", time.localtime(reset or midnight))
    with pytest.raises(EndpointError, match=f"wait until {until}.*Nothing is lost"):
        areas(provider("openrouter", endpoint), concurrency=1)
    assert areas(provider("openrouter", endpoint)).frame.area.tolist() == [42] * 3
    assert len(endpoint.requests) == 4


def test_an_organisations_key_names_its_workspace_to_anthropic_alone(serve, provider, monkeypatch):
    def script(body):
        if endpoint.headers[-1].get("anthropic-workspace-id") == WORKSPACE:
            return {"value": 42}
        return Failure(400, "anthropic-workspace-id is required with an identity-linked API key")

    endpoint, other = serve(script), serve(lambda body: {"value": 42})
    monkeypatch.delenv("ANTHROPIC_WORKSPACE_ID", raising=False)
    with pytest.raises(EndpointError, match="set ANTHROPIC_WORKSPACE_ID"):
        areas(provider("anthropic", endpoint))
    assert len(endpoint.requests) == 1

    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", f"{WORKSPACE}\nX-Other: 1")
    with pytest.raises(InputError, match="only the workspace's id"):
        areas(provider("anthropic", endpoint))

    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", WORKSPACE)
    assert areas(provider("anthropic", endpoint)).frame.area.tolist() == [42] * 3
    areas(other.options)
    assert other.headers and not any("anthropic-workspace-id" in each for each in other.headers)
