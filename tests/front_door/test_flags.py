"""Every flag that we mention exists, and belongs to the command that it is shown with."""

import ast
import json
import re
from pathlib import Path

import pytest
from typer.main import get_command

from armchair.agent.settings import Settings, flag_of
from armchair.cli.options import app
from benchmarks.__main__ import app as benchmarks

ROOT = Path(__file__).parents[2]
SHIPPED = ["armchair", "agent", "evals", "memory", "tools"]
FLAG = re.compile(r"(?<![\w-])(?<!var\()--[a-z][a-z-]*[a-z]\b(?!:\s*#)")
SHORT_FLAG = re.compile(r"(?<!\S)-[a-z]\b")
EVERYWHERE = {"--help", "-h", "--debug"}
RETIRED = {"--recheck"}  # the changelog says what to use instead
OTHER_PROGRAMS = ("dask", "llama-server", "pip", "uv", "git", "docker", "vllm")


def flags_by_command(command, name=""):
    found = {name: {flag for each in command.params for flag in each.opts + each.secondary_opts}}
    for word, inner in getattr(command, "commands", {}).items():
        found |= flags_by_command(inner, f"{name} {word}".strip())
    return found


@pytest.fixture
def commands(cli):
    cli("--version")  # which loads them all
    theirs = flags_by_command(get_command(benchmarks), "benchmarks")
    return flags_by_command(get_command(app)) | theirs


def text_of(path):
    """What a user could come to read of a file."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    if path.suffix != ".py":
        return text
    strings = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.JoinedStr):
            strings.append(
                "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.append(node.value)
    return "\n".join(strings)


def mistakes(text, commands):
    names = "|".join(sorted(filter(None, commands), key=len, reverse=True))
    anywhere = set().union(*commands.values(), EVERYWHERE)
    text = re.sub(r"\\\n", " ", text)
    text = re.sub(rf"(?m)(?:^\s*|`)(?:{'|'.join(OTHER_PROGRAMS)}) [^`\n]*", "", text)
    wrong = {flag for flag in FLAG.findall(text) if flag not in anywhere}
    # A command runs to the end of its line, code span or sentence, or to the next command.
    shown = (
        rf"(?:armchair |python -m |`)({names})\b((?:\"[^\"\n]*\"|(?!armchair |[.,;] )[^`\n#|<])*)"
    )
    for name, rest in re.findall(shown, text):
        given = {*FLAG.findall(rest), *SHORT_FLAG.findall(rest)}
        wrong |= {f"{name} {flag}" for flag in given - commands[name] - EVERYWHERE}
    return wrong


def test_every_flag_that_is_mentioned_is_real(commands):
    pages = [*ROOT.glob("*.md"), ROOT / ".env.example", *ROOT.glob("docs/**/*.md")]
    pages += ROOT.glob("docs/*.ipynb")
    for folder in SHIPPED:
        files = (ROOT / folder).rglob("*")
        pages += (path for path in files if path.suffix in (".py", ".html", ".jinja", ".toml"))
    wrong = {
        f"{path.relative_to(ROOT)}: {mistake}"
        for path in pages
        for mistake in mistakes(text_of(path), commands)
        if not (path.name == "CHANGELOG.md" and mistake in RETIRED)
    }
    assert len(pages) > 100
    assert sorted(wrong) == []


def test_every_setting_is_a_flag_of_some_command(commands):
    assert set(map(flag_of, Settings.flags())) <= set().union(*commands.values())


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Add --no-such-flag to go on.", {"--no-such-flag"}),
        ("armchair status RUN --hypotheses 3", {"status --hypotheses"}),
        ('armchair run "Why, then? So." \\\n  --target x', {"run --target"}),
        ("Use `eval model -z`, or `resume -o FILE`.", {"eval model -z"}),
        ("Try armchair status RUN. Then add --hypotheses.", set()),
        ("python -m benchmarks speed --seeds 3 --part run", {"benchmarks speed --seeds"}),
        ("dask worker tcp://host --nthreads 1", set()),
    ],
)
def test_a_wrong_flag_would_be_noticed(commands, text, wrong):
    assert mistakes(text, commands) == wrong
