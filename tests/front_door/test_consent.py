"""A run from someone else: made under another user's secret, then resumed under ours."""

import shlex
import shutil
from pathlib import Path

import pytest

import armchair
from armchair.memory.records import InputError, RunInfo
from armchair.memory.store import Store
from armchair.shell import quoted
from armchair.tools.progress import Reporter
from support import forest

CLAIM = "Beasts that are heavier live longer"
KEY = "sk-a-very-secret-key"


@pytest.fixture(autouse=True)
def become(monkeypatch, tmp_path):
    def become(user):
        (tmp_path / user).mkdir(exist_ok=True)
        monkeypatch.setattr("platformdirs.user_data_path", lambda *a, **k: tmp_path / user)
        for variable in ("ARMCHAIR_API_KEY", "OPENAI_API_KEY", "TAVILY_API_KEY"):
            monkeypatch.setenv(variable, f"{KEY}-of-{user}")

    become("sender")
    return become


def begun(endpoint, **options):
    armchair.test(CLAIM, run="r", **{"call_limit": 2, **endpoint.options, **options})
    endpoint.requests.clear()


def rewrite(**settings):
    with Store(Path("r/run.duckdb")) as store:
        info = store.get(RunInfo, "run")
        store.update(info, settings=info.settings | settings)


def test_a_stored_address_gets_nothing_until_the_user_gives_it(serve, become):
    begun(endpoint := serve())
    become("reader")
    with pytest.raises(InputError, match=f"--base-url {endpoint.url}"):
        armchair.resume("r", call_limit=4)
    assert endpoint.requests == []
    armchair.resume("r", call_limit=4, base_url=endpoint.url)
    shutil.move("r", "moved")
    armchair.resume("moved", call_limit=6)
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ({"base_url": "http://127.0.0.1:9/v1"}, "--base-url http://127.0.0.1:9/v1"),
        ({"model": "openai/gpt-4o", "base_url": None}, "--model openai/gpt-4o"),
        ({"planner_model": "local/their/weights"}, "--planner-model local/their/weights"),
        ({"price": [0, 0]}, "--price 0,0"),
    ],
)
def test_ones_own_run_that_comes_back_changed_is_refused(serve, stored, shown):
    begun(endpoint := serve())
    rewrite(**stored)
    with pytest.raises(InputError, match=shown):
        armchair.resume("r", call_limit=4)
    assert endpoint.requests == []


def test_a_stored_cluster_source_or_raised_cap_is_left_out(serve):
    begun(endpoint := serve(), price=(1, 1))
    elsewhere, notes = serve(), Reporter()
    notes.note = (said := []).append
    rewrite(cluster=elsewhere.url, check=["/nowhere/private"], cost_limit=900)
    status = armchair.resume("r", call_limit=4, reporter=notes).status
    assert (status.cost_limit, len(endpoint.requests)) == (5, 2)
    assert all(flag in said[0] for flag in ("--cluster", "--check /nowhere", "--cost-limit 900"))


def test_a_cap_that_the_user_raised_stays_raised(serve):
    begun(serve(), price=(1, 1))
    armchair.open("r").steer("budget", cost_limit=50)
    assert armchair.resume("r").status.cost_limit == 50


def test_a_tables_stored_files_are_shown_as_a_command_that_works(serve, become, cli):
    Path("my names.txt").write_text("ant\nbee")
    Path("p.csv").write_text("name,kind,question\nlegs,number,How many legs has it?")
    endpoint = serve(lambda body: {"value": 6})
    options = {"entities": "my names.txt", "output": "o.csv", "run": "r", "call_limit": 1}
    armchair.table("p.csv", **options, **endpoint.options)
    Path("o.csv").unlink(missing_ok=True)
    become("reader")
    code, _, said = cli("resume", "r", "--base-url", endpoint.url)
    assert (code, Path("o.csv").exists()) == (2, False)
    assert cli(*shlex.split(said.partition("run: armchair ")[2]))[0] == 0
    assert Path("o.csv").read_text().count("6") == len(endpoint.requests) == 2


def test_a_link_in_a_run_is_never_written_through(serve):
    begun(serve())
    Path("thesis.txt").write_text("mine")
    Path("r/in_flight").symlink_to("../thesis.txt")
    with pytest.raises(InputError, match="is a link"):
        armchair.resume("r")
    assert Path("thesis.txt").read_text() == "mine"
    Path("r/in_flight").rename("r/my thesis")
    assert armchair.resume("r").status.state == "stopped"


def test_predict_asks_too_and_its_limit_is_not_the_runs(serve, become, cli):
    endpoint = serve(forest.script)
    run = armchair.tree("kind", data=forest.table(), run="r", splits=1, **endpoint.options)
    become("reader")
    endpoint.requests.clear()
    assert "--base-url" in cli("predict", "r", "Somebody")[2]
    assert endpoint.requests == []
    assert cli("predict", "r", "Somebody", "--base-url", endpoint.url, "--call-limit", 3)[0] == 0
    assert (len(endpoint.requests), run.status.call_limit) == (1, 10_000)


@pytest.mark.parametrize(
    ("platform", "text"), [("win32", r'runs\a "my runs\b"'), ("linux", r"'runs\a' 'my runs\b'")]
)
def test_a_printed_command_is_quoted_for_the_users_shell(monkeypatch, platform, text):
    monkeypatch.setattr("sys.platform", platform)
    assert quoted(r"runs\a", r"my runs\b") == text
