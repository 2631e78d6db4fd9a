"""Quick, seeded versions of the fault, kill and cap targets."""

import asyncio
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

import armchair
from armchair.agent.settings import Settings
from armchair.memory.records import EndpointError, InputError, Spend, Stopped
from armchair.tools.models import gateway
from armchair.tools.models.budget import Budget
from armchair.tools.models.endpoints import PROVIDERS, resolve
from armchair.tools.models.faults import Refusal
from armchair.tools.models.throttle import Throttle
from benchmarks.speed.processes import dask_cluster
from support import crowd, forest, world
from support.endpoint import DROP, Failure, Text

COLUMNS = {name: [question, "number"] for name, question, *_ in list(world.TRAITS.values())[:2]}
KILLS = int(os.environ.get("ARMCHAIR_TEST_KILLS", 3))


def table(endpoint, count, **options):
    return armchair.table(
        COLUMNS, entities=world.beast_names(0, count), **endpoint.options | options
    )


def test_a_fifth_of_calls_failing_in_mixed_ways_gives_the_same_table(serve):
    rng = random.Random(0)
    faults = [
        Failure(429),
        Failure(429, headers={"Retry-After": "0.01"}),
        Failure(500),
        Failure(503),
        DROP,
        Text('{"value": 4', finish="length"),
    ]
    faulty = serve(lambda body: rng.choice(faults) if rng.random() < 0.2 else world.script(body))
    assert table(faulty, 300).frame.equals(table(serve(), 300).frame)
    assert len(faulty.requests) > 700


@pytest.mark.parametrize("fault", [Failure(500), Failure(503), DROP])
def test_an_outage_is_waited_out_and_leaves_no_gaps(serve, fault):
    endpoint = serve(
        lambda body: fault if 10 < len(endpoint.requests) < 150 else world.script(body)
    )
    assert set(table(endpoint, 10, concurrency=3).cells.state) == {"estimated"}


@pytest.mark.parametrize(
    "fault", [Failure(503), Failure(401), Failure(429, code="insufficient_quota")]
)
def test_what_cannot_pass_stops_a_run_cleanly_with_nothing_unmeasurable(serve, monkeypatch, fault):
    monkeypatch.setattr(gateway, "PATIENCE", 0.3)
    endpoint = serve(lambda body: fault if len(endpoint.requests) > 160 else world.script(body))
    with pytest.raises(EndpointError, match="armchair resume r"):
        armchair.test("Beasts that are heavier live longer", run="r", **endpoint.options)
    assert set(armchair.open("r").status.cells) == {"estimated"}
    endpoint.script = world.script
    assert armchair.resume("r").ranked()[0].grade == "estimated"


def test_it_finds_an_endpoints_limit_and_backs_off(serve):
    def script(body):
        if endpoint.in_flight > 12:
            return Failure(429)
        time.sleep(0.05)
        return world.script(body)

    endpoint = serve(script)
    assert set(table(endpoint, 400).cells.state) == {"estimated"}
    assert len(endpoint.requests) < 1.1 * 800


async def test_the_throttle_grows_until_the_endpoint_queues():
    throttle, slots = Throttle(256, adapts=True), 40

    async def call():
        async with throttle.turn():
            await asyncio.sleep(0)
            throttle.answered(0.2 * max(throttle.limit / slots, 1))

    await asyncio.gather(*(call() for _ in range(3000)))
    assert slots < throttle.limit < 3 * slots


def command(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "armchair", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def killed_at_call(endpoint, count, delay, *arguments):
    """Whether the command was still running."""
    with command(*arguments, "-q", *endpoint.flags, stdout=subprocess.DEVNULL) as process:
        while len(endpoint.requests) < count and process.poll() is None:
            time.sleep(0.002)
        time.sleep(delay)
        process.kill()
    return process.returncode == -signal.SIGKILL


def test_kills_at_random_moments_repeat_only_calls_in_flight_and_count_no_test_twice(serve):
    rng, endpoint = random.Random(0), serve(world.explaining)
    arguments = [
        "run",
        "What of beasts?",
        "--hypotheses",
        4,
        "--concurrency",
        4,
        "--sample-size",
        45,
    ]
    options = {"hypotheses": 4, "sample_size": 45, "concurrency": 4, **endpoint.options}
    expected = armchair.run("What of beasts?", **options)
    calls, endpoint.requests = len(endpoint.requests), []
    for moment in sorted(rng.sample(range(1, calls - 20), KILLS)):
        moment = max(moment, len(endpoint.requests) + 1)
        killed_at_call(endpoint, moment, rng.random() / 50, *arguments, "--run", "r")
        assert armchair.open("r").status.state in ("interrupted", "finished")
    run = armchair.resume("r")
    assert sum(n - 1 for n in Counter(map(str, endpoint.requests)).values()) <= 4 * KILLS
    got, wanted = (
        {f.id: (f.claim, f.grade, f.effect) for f in each.ranked()} for each in (run, expected)
    )
    assert got == wanted and len(got) == 4
    assert all(
        len(run.finding(f.id).tests) == len(expected.finding(f.id).tests) for f in run.ranked()
    )


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        (forest.script, ["tree", "--data", "beasts.csv", "--target", "kind"]),
        (crowd.script, ["survey", "Who likes what?", "--hypotheses", 1, "--sample-size", 40]),
    ],
)
def test_a_killed_tree_or_survey_resumes_to_the_same_result(serve, cli, script, arguments):
    forest.table().to_csv("beasts.csv", index=False)
    arguments, whole, endpoint = [*arguments, "--concurrency", 4], serve(script), serve(script)
    expected = cli(*arguments, "-q", "--run", "whole", *whole.flags)[1].rpartition(" of 10,000")[0][
        :-4
    ]
    assert killed_at_call(endpoint, len(whole.requests) * 2 // 3, 0, *arguments, "--run", "cut")
    assert "95% interval" in expected
    assert cli("resume", "cut", "-q")[1].startswith(expected)
    assert len(endpoint.requests) <= len(whole.requests) + 4


def test_the_cap_holds_with_64_calls_in_flight_and_kills(serve):
    endpoint = serve(lambda body: time.sleep(0.3) or world.script(body))
    Path("names.txt").write_text("\n".join(world.beast_names(0, 2000)))
    Path("p.csv").write_text("name,kind,question\nweight,number,How heavy is this beast?")
    arguments = [
        "table",
        "--entities",
        "names.txt",
        "--properties",
        "p.csv",
        "-o",
        "o.csv",
        "--run",
        "r",
    ]
    arguments += ["--concurrency", 64, "--price", "0,100", "--cost-limit", 1]
    assert killed_at_call(endpoint, 100, 0, *arguments)
    killed_at_call(endpoint, len(endpoint.requests) + 30, 0, *arguments)
    endpoint.script = world.script
    run = armchair.resume("r")
    billed = len(endpoint.requests) * 10 * 100 / 1e6
    assert "cost limit" in run.status.reason
    assert billed <= run.status.spend.cost <= 1


def test_a_dropped_connection_is_charged_in_full_and_a_refused_one_is_not(serve):
    endpoint = serve(lambda body: DROP if len(endpoint.requests) % 2 else world.script(body))
    spend = table(endpoint, 100, price=(10, 10), cost_limit=0.05).run.status.spend
    assert len(endpoint.requests) * 110 * 10 / 1e6 <= spend.cost + 1e-9 <= 0.05
    closed = serve()
    closed.close()
    with pytest.raises(EndpointError, match="no connection"):
        table(closed, 1, price=(10, 10), run="r")
    assert armchair.open("r").status.spend.cost == 0


def test_one_request_that_is_always_dropped_becomes_a_failed_cell(serve):
    cursed = world.beast_names(0, 1)[0]
    endpoint = serve(lambda body: DROP if cursed in str(body) else {"value": 1})
    assert table(endpoint, 5).states == {name: {"estimated": 4, "failed": 1} for name in COLUMNS}


def test_another_planner_does_not_get_the_last_ones_price():
    stored = Settings(planner_model="cheap", planner_price=(1, 1), price=(2, 2)).model_dump()
    assert Settings.build({}, stored).planner_price == (1, 1)
    changed = Settings.build({"planner_model": "dear"}, stored)
    assert (changed.planner_price, changed.price) == (None, (2, 2))


async def test_neither_a_wait_nor_a_pause_outlasts_the_run():
    budget = Budget(Spend(), None, None, 1e-6, lambda *held: None)
    await budget.rest(3600)
    budget.halt(Stopped("Stopped."))
    budget.pause(True)
    with pytest.raises(Stopped):
        await budget.proceed()


def test_an_error_that_only_echoes_a_parameters_name_does_not_turn_it_off(serve):
    odd = world.beast_names(0, 1)[0]
    echo = Failure(400, "Cannot read 'What is its body temperature?'")
    endpoint = serve(lambda body: echo if world.entity_of(body) == odd else world.script(body))
    table(endpoint, 3, concurrency=1)
    assert all("temperature" in b for b in endpoint.requests if world.entity_of(b) != odd)


def test_a_full_disk_stops_cleanly_and_the_run_goes_on_later(serve):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    claim, flags = "Beasts that are heavier live longer", serve().flags
    with command("test", claim, "--run", "r", *flags, preexec_fn=small_disk) as process:
        assert (
            "is full. Free some space. Nothing is lost. Continue with: armchair resume r"
            in process.stderr.read()
        )
    assert armchair.resume("r").ranked()[0].grade == "estimated"


def test_a_dry_run_shows_rows_and_a_forecast_and_its_cells_are_reused(serve, cli):
    endpoint = serve()
    options = {"run": "t", "output": "o.csv", "price": (1000, 1000)}
    preview = table(endpoint, 100, dry_run=True, **options).run.preview
    assert (len(endpoint.requests), preview.forecast.calls, Path("o.csv").exists()) == (
        6,
        194,
        False,
    )
    assert preview.forecast.cost == pytest.approx(194 * 0.11)
    assert not preview.forecast.within_cap
    table(endpoint, 100, cost_limit=100, **options)
    assert len(endpoint.requests) == 200

    out = cli(
        "test", "Beasts that are heavier live longer", "--dry-run", "--run", "r", *endpoint.flags
    )[1]
    assert all(
        text in out for text in ("100 entities", "How heavy is this beast?", "~", "Forecast")
    )
    assert armchair.open("r").ranked() == []
    assert armchair.resume("r").ranked()[0].grade == "estimated"


@pytest.mark.parametrize("name", PROVIDERS)
def test_each_provider_gets_its_own_key_and_no_other(monkeypatch, name):
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.key_variable or "UNUSED", f"key for {provider.key_variable}")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://mine.example/")
    endpoint, variable = resolve(f"{name}/model"), PROVIDERS[name].key_variable
    assert endpoint.key == (f"key for {variable}" if variable else "")
    assert (endpoint.url == "https://mine.example/openai/v1") == (name == "azure")
    assert resolve(f"{name}/model", "http://127.0.0.1:9/v1").key == ""


def test_an_endpoint_that_wants_another_name_for_the_token_limit_gets_it(serve):
    refusal = Failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    endpoint = serve(lambda body: refusal if "max_tokens" in body else world.script(body))
    assert set(table(endpoint, 2, concurrency=1).cells.state) == {"estimated"}
    assert len(endpoint.requests) == 5


def test_a_cluster_shares_the_work_and_survives_a_killed_worker(serve):
    lock, killed = threading.Lock(), []

    def dying(body):
        with lock:
            if len(second.requests) > 10 and not killed:
                killed.append(workers[1].kill())
        return world.script(body)

    first, second = serve(), serve(dying)
    with dask_cluster([first.url, second.url]) as (address, workers):
        made = table(first, 60, cluster=address, timeout=20)
    assert killed
    assert made.frame.equals(table(serve(), 60).frame)
    assert made.run.status.spend.calls >= len(first.requests) + len(second.requests) > 120


def test_a_cluster_that_does_not_answer_is_refused(serve):
    endpoint = serve()
    endpoint.close()
    for address in (endpoint.url.replace("http", "tcp").removesuffix("/v1"), "::nonsense::"):
        with pytest.raises(InputError, match="No Dask scheduler"):
            table(endpoint, 2, cluster=address)


@pytest.mark.parametrize(
    ("refusal", "parameter"),
    [
        (Failure(403, "You are not allowed to request logprobs from this model"), "logprobs"),
        (Failure(400, "top_logprobs must be less than or equal to 5"), None),
    ],
)
def test_an_endpoint_that_limits_token_probabilities_is_asked_for_less(serve, refusal, parameter):
    def script(body):
        refused = "logprobs" in body if parameter else body["top_logprobs"] > 5
        return refusal if refused else world.script(body)

    endpoint = serve(script)
    assert set(table(endpoint, 2, concurrency=1).cells.state) == {"estimated"}
    assert endpoint.requests[-1].get("top_logprobs") == (None if parameter else 5)


@pytest.mark.parametrize(
    "first",
    [
        Failure(400, "max completion tokens reached before generating a valid document"),
        Failure(200, "Provider returned error", code=502),
        Failure(402, "Too much in flight", headers={"Retry-After": "0.01"}),
        Text('{"value": 7}', finish="error"),
    ],
)
def test_a_providers_own_way_to_report_a_passing_fault_is_retried(serve, first):
    endpoint = serve(lambda body: first if len(endpoint.requests) == 1 else world.script(body))
    assert table(endpoint, 2, concurrency=1).frame.equals(table(serve(), 2).frame)
    assert "response_format" in endpoint.requests[-1]


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, [{"error": {"message": "Quota", "details": ["RequestsPerDayPerProject"]}}], "final"),
        (429, [{"error": {"message": "You exceeded your current quota, PerMinute"}}], "limited"),
        (400, {"message": "Blocked", "code": "blocked_api_access"}, "final"),
        (403, {"message": "Request blocked: guardrail"}, "filtered"),
        (403, "Request blocked. We can't connect to the server.", "final"),
        (403, {"message": "Your account has been flagged"}, "final"),
        (429, {"message": "Too many calls for moderation"}, "limited"),
        (400, {"message": "Invalid prompt: your prompt was flagged"}, "filtered"),
        (400, {"message": "Bad", "failed_generation": "a flagged ship"}, "rejected"),
    ],
)
def test_refusals_are_told_apart_in_each_providers_words(status, body, kind):
    assert Refusal.read(status, body, None).fault(resolve("ollama/x"), "").kind == kind
