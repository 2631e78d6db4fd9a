"""Servers and machines as they really are: slow, strict, far too talkative or behind a proxy."""

import asyncio
import resource

import pytest

import armchair
from armchair.evals.scratch import ScratchStore
from armchair.memory.journal import Journal
from armchair.memory.records import Entity, Property, SourceUnavailable, Spend
from armchair.tools.models.budget import Budget
from armchair.tools.models.connections import connections_allowed, is_on_this_machine
from armchair.tools.models.dispatch import Accounts
from armchair.tools.models.endpoints import resolve
from armchair.tools.models.faults import Refusal
from armchair.tools.models.throttle import Throttle
from armchair.tools.progress import Reporter
from armchair.tools.sources.web import Web
from support import world
from support.endpoint import Failure, Raw, Text

pytestmark = pytest.mark.usefixtures("unjudged")

COLUMNS = {name: [f"What is its {name}?", "0-120"] for name in ("age", "size")}


def table(endpoint, count=2, **options):
    names = world.beast_names(0, count)
    return armchair.table(COLUMNS, entities=names, **endpoint.options | options)


@pytest.mark.parametrize("concurrency", [None, 64])
def test_what_an_endpoint_lacks_is_found_out_once_before_the_flood(serve, concurrency):
    def strict(body):
        if "max_tokens" in body:
            return Failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        lacking = [name for name in ("temperature", "logprobs", "seed") if name in body]
        return Failure(400, f"Unsupported parameter: {lacking[0]}") if lacking else {"value": 42}

    endpoint = serve(strict)
    made = table(endpoint, 30, concurrency=concurrency, repeats=2)
    assert set(made.cells.state) == {"estimated"}
    assert len(endpoint.requests) == 120 + 4


def test_an_endpoint_that_never_answers_is_found_out_by_one_request(serve):
    endpoint = serve(lambda body: Failure(503))
    with pytest.raises(armchair.ArmchairError, match="failed 4 times"):
        table(endpoint, 100)
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize("adapts", [True, False])
async def test_a_server_with_one_slot_is_soon_sent_no_more_than_can_wait(adapts):
    """Each call takes 40 seconds of a clock that only counts."""
    throttle, waits = Throttle(256 if adapts else 8, adapts=adapts, timeout=120), []
    throttle.first_answered(40)
    throttle.answered(40)

    async def call():
        async with throttle.turn():
            await asyncio.sleep(0)
            waits.append(40 * int(throttle.limit))
            throttle.refused(9e99, late=True) if waits[-1] > 120 else throttle.answered(waits[-1])

    await asyncio.gather(*(call() for _ in range(200)))
    assert sum(wait > 120 for wait in waits) <= (0 if adapts else 2)


@pytest.mark.parametrize("finish", ["content_filter: PROHIBITED_CONTENT", "SAFETY"])
def test_geminis_filtered_reply_has_no_message_and_is_a_refusal(serve, finish):
    endpoint = serve(lambda body: Text(None, finish))
    assert set(table(endpoint).cells.state) == {"refused"}
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (400, "You have reached your specified API usage limits.", "final"),
        (400, "You have reached your specified workspace API usage limits.", "final"),
        (429, "Rate limit reached for model `m` on tokens per day (TPD): Limit 100000", "final"),
        (429, "Rate limit reached for model `m` on requests per day (RPD): Limit 1000", "final"),
        (429, "Rate limit reached for model `m` on tokens per minute (TPM): Limit 6000", "limited"),
    ],
)
def test_a_spent_quota_is_told_from_a_rate_limit(status, message, kind):
    fault = Refusal.read(status, {"message": message}, "600").fault(resolve("ollama/x"), "")
    assert fault.kind == kind


@pytest.mark.parametrize(
    ("reply", "limit"),
    [(Text("7" * 600_000), "500,000 characters"), (Failure(500, "7" * 5_000_000), "4 MB")],
)
def test_a_reply_past_the_limit_is_a_failed_cell_and_is_not_kept(serve, reply, limit):
    endpoint = serve(lambda body: reply)
    made = table(endpoint, 1, run="r")
    assert (set(made.cells.state), len(endpoint.requests)) == ({"failed"}, 2)
    stored = (made.run.path / "run.duckdb").read_bytes()
    assert len(stored) < 1_000_000
    assert limit.encode() in stored


def test_a_proxy_sees_nothing_that_is_meant_for_this_machine(serve, monkeypatch):
    endpoint, proxy = serve(lambda body: {"value": 42}), serve(lambda body: {"value": 1})
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert set(table(endpoint).frame.age) == {42}
    assert proxy.requests == []


def test_only_this_machines_own_names_go_round_the_proxy():
    own = ["localhost:11434", "LOCALHOST", "llm.localhost", "127.0.0.2", "[::1]:80", "0.0.0.0"]
    others = ["localhost.example", "127.0.0.1.example", "192.0.2.1", "notlocalhost"]
    assert [host for host in own + others if is_on_this_machine(f"http://{host}/v1")] == own


@pytest.mark.parametrize(("hard", "allowed"), [(resource.RLIM_INFINITY, 2000), (256, 80)])
def test_more_open_files_are_asked_for_or_fewer_calls_are_made(monkeypatch, hard, allowed):
    asked = []
    monkeypatch.setattr(resource, "getrlimit", lambda which: (256, hard))
    monkeypatch.setattr(resource, "setrlimit", lambda which, limits: asked.append(limits))
    assert (connections_allowed(), bool(asked)) == (allowed, allowed > 256)


@pytest.fixture
async def search(serve, monkeypatch):
    """A function that searches, with the endpoint's replies in turn and the waits only noted."""
    replies, waits = [], []
    endpoint = serve(lambda body: replies.pop(0) if replies else Raw({"results": []}))
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-a-secret-key")
    monkeypatch.setenv("TAVILY_BASE_URL", endpoint.url)
    budget = Budget(Spend(), 5, None, None, lambda *held: None)
    monkeypatch.setattr(budget, "rest", lambda seconds: asyncio.sleep(waits.append(seconds) or 0))
    entity = Entity(id="e", population_id="p", name="Tom", part="exploration")
    size = Property.define(name="size", kind="number", question="How big?")
    async with Web().connected(Accounts(Journal(ScratchStore()), budget, Reporter())) as web:

        async def search(*scripted):
            replies.extend(scripted)
            return await web.pages(entity, size), waits, len(endpoint.requests)

        yield search


async def test_the_wait_that_tavily_asks_for_is_kept(search):
    assert await search(Failure(429, headers={"Retry-After": "60"})) == ([], [60], 2)


async def test_a_query_that_tavily_rejects_is_not_remembered_as_no_results(search):
    with pytest.raises(SourceUnavailable, match="rejected"):
        await search(Failure(400))
    assert await search() == ([], [], 2)
