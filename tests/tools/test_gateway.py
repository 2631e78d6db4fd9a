"""The real client, through `table`, against an endpoint that misbehaves."""

import time
from collections import Counter
from pathlib import Path

import pytest

import armchair
from armchair.memory.records import EndpointError, InputError
from armchair.tools.models.endpoints import resolve
from support.endpoint import DROP, Failure, Text
from support.world import beast_names, entity_of

pytestmark = pytest.mark.usefixtures("unjudged")

AGE = {"age": ["How old is it?", "0-120"]}
KEY = "sk-a-very-secret-key"


def ages(endpoint, count=3, **options):
    names = beast_names(0, count)
    return armchair.table(AGE, entities=names, run="run", **endpoint.options | options)


def first_then_answer(*replies):
    seen = Counter()

    def script(body):
        seen[entity_of(body)] += 1
        attempt = seen[entity_of(body)] - 1
        return replies[attempt] if attempt < len(replies) else {"value": 42}

    return script


@pytest.mark.parametrize(
    "fault",
    [
        Failure(429, headers={"Retry-After": "0.01"}),
        Failure(503),
        DROP,
        Text('{"value": 4', finish="length"),
        Text("", finish="length"),
    ],
)
def test_a_passing_fault_is_retried(serve, fault):
    endpoint = serve(first_then_answer(fault, fault))
    assert ages(endpoint).frame.age.tolist() == [42] * 3
    assert len(endpoint.requests) == 9


def test_a_hanging_call_times_out_and_is_retried(serve):
    answer = first_then_answer(None)
    endpoint = serve(lambda body: answer(body) or time.sleep(3) or {"value": 1})
    assert ages(endpoint, count=1, timeout=1).frame.age.tolist() == [42]


@pytest.mark.parametrize(
    ("fault", "message", "attempts"),
    [
        (Failure(401), "needs a key.*ARMCHAIR_API_KEY", 1),
        (Failure(404), "no such model", 1),
        (Failure(429, code="insufficient_quota"), "quota is spent", 1),
        (Failure(503), "failed 4 times", 4),
        (Failure(500), "failed 4 times", 5),
    ],
)
def test_a_lasting_fault_stops_the_run_and_leaves_no_unknowns(serve, fault, message, attempts):
    endpoint = serve(lambda body: fault)
    with pytest.raises(EndpointError, match=message):
        ages(endpoint, count=1)
    assert len(endpoint.requests) == attempts
    assert armchair.open("run").status.cells == {}
    endpoint.script = lambda body: {"value": 42}
    assert ages(endpoint, count=1).frame.age.tolist() == [42]


def test_a_rejected_call_is_a_failed_cell_that_is_asked_again(serve):
    endpoint = serve(first_then_answer(Failure(400)))
    assert ages(endpoint).states == {"age": {"failed": 3}}
    assert ages(endpoint).states == {"age": {"estimated": 3}}


def test_one_request_that_always_fails_does_not_block_the_rest(serve):
    poison = beast_names(0, 3)[1]
    endpoint = serve(lambda body: Failure(500) if poison in str(body) else {"value": 42})
    assert ages(endpoint).cells.state.tolist() == ["estimated", "failed", "estimated"]


def test_a_filtered_call_is_a_refused_cell(serve):
    assert ages(serve(lambda body: Failure(400, code="content_filter"))).states == {
        "age": {"refused": 3}
    }


def test_a_parameter_that_the_endpoint_lacks_is_dropped_once(serve):
    endpoint = serve(
        lambda body: Failure(400, "no logprobs") if "logprobs" in body else {"value": 42}
    )
    assert ages(endpoint, concurrency=1).frame.age.tolist() == [42] * 3
    assert len(endpoint.requests) == 4


def test_calls_overlap_up_to_the_concurrency(serve):
    endpoint = serve(lambda body: time.sleep(0.2) or {"value": 42})
    ages(endpoint, count=12, concurrency=4)
    assert 1 < endpoint.most_in_flight <= 4


def test_the_cost_limit_holds_with_calls_in_flight_and_across_restarts(serve):
    endpoint = serve(lambda body: {"value": 42})
    for _ in range(2):
        made = ages(endpoint, count=100, price=(100, 100), cost_limit=0.5)
    assert "cost limit" in made.stopped
    assert 0.3 < made.run.status.spend.cost <= 0.5
    assert made.frame.age.count() == len(endpoint.requests)
    assert (
        ages(endpoint, count=100, price=(100, 100)).frame.age.count()
        == len(endpoint.requests)
        == 100
    )


def test_a_paid_run_always_has_a_cap(serve):
    endpoint = serve(lambda body: {"value": 42})
    assert ages(endpoint).run.status.call_limit == 10_000
    with pytest.raises(InputError, match="no price is known"):
        ages(endpoint, cost_limit=1)
    assert ages(endpoint, price=(1, 1)).run.status.cost_limit == 5


def test_a_key_that_the_server_echoes_reaches_no_file(serve, monkeypatch):
    monkeypatch.setenv("ARMCHAIR_API_KEY", KEY)
    endpoint = serve(lambda body: Failure(401, f"Bad key {KEY}"))
    with pytest.raises(EndpointError, match=r"refused the key.*Bad key \[key\]") as raised:
        ages(endpoint)
    assert endpoint.headers[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(raised.value) + armchair.open("run").status.reason
    assert not any(KEY.encode() in path.read_bytes() for path in Path("run").iterdir())


def test_the_environment_sends_nothing_unasked(serve, monkeypatch):
    endpoint, elsewhere = serve(lambda body: {"value": 42}), serve()
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "LANGSMITH_ENDPOINT"):
        monkeypatch.setenv(name, elsewhere.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    ages(endpoint, model="openai/gpt-oss-20b")
    assert KEY not in str(endpoint.headers)
    assert elsewhere.requests == []
    assert resolve("local").url == ""


def test_a_provider_gets_its_own_key_from_dotenv_and_has_a_price(serve, monkeypatch):
    endpoint = serve(lambda body: {"value": 42})
    Path(".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={endpoint.url}\n")
    made = ages(endpoint, model="openai/gpt-4o", base_url=None)
    assert endpoint.headers[0]["authorization"] == f"Bearer {KEY}"
    assert endpoint.requests[0]["model"] == "gpt-4o"
    assert made.run.status.spend.cost == pytest.approx(3 * (100 * 2.5 + 10 * 10) / 1e6)
