"""The application, and the options that mean the same in every command."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

import typer
from typer import Option

from armchair.agent.settings import Group, Settings, flag_of

app = typer.Typer(
    help="Discover patterns that nobody has a dataset for, from a language model's estimates.",
    epilog='Example: armchair run "What makes some mammals live so long?"\n\n'
    "Add --debug to any command to see a traceback.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")]
NewRun = Annotated[
    Path | None, Option("--run", metavar="DIR", help="The run's folder. [default: under runs/]")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show a few real rows and a forecast, and stop.")]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Show no progress.")]
Entities = Annotated[
    Path | None, Option(metavar="FILE", help="Names, one on each line, or a table of them.")
]
Data = Annotated[
    list[Path] | None,
    Option(metavar="TABLE", help="Your entities and known columns. Several are joined by name."),
]
Properties = Annotated[Path | None, Option(metavar="FILE", help="The properties to estimate.")]
Context = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column that tells namesakes apart.")
]
Fill = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Estimate the empty cells of this column.")
]
Estimated = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column of yours that a model made.")
]
Text = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of --data that holds each row's text.")
]
GroupedBy = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Rows with one value of it, such as a speaker, count together."),
]

From = Annotated[
    Path | None,
    Option("--from", metavar="RUN", help="Start from an earlier run's tables and findings."),
]

_FLAGS = Settings.flags()


def _group(group: Group) -> tuple[str, ...]:
    return tuple(name for name, flag in _FLAGS.items() if flag.group == group)


ENDPOINT, PLANNER, CHECKS = _group("endpoint"), _group("planner"), _group("checks")
CELLS = ("model", *ENDPOINT, "seed", "repeats", "unknown_names", "read", "read_limit")
STUDY = (*CELLS, *PLANNER, "sample_size", "sample_from", *CHECKS, "random_labels")


def with_settings(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these settings as flags. It receives them in its `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def wrapper(**given: Any) -> None:
            for name in names:
                if get_origin(Settings.kind(name)) is tuple and given.get(name) is not None:
                    given[name] = _price(name, given[name])
            command(**given)

        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        parameters = own + [_parameter(name) for name in names]
        wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    flag, kind, default = _FLAGS[name], Settings.kind(name), Settings.model_fields[name].default
    kind = {tuple: str, Literal: str}.get(get_origin(kind), kind)  # Settings checks these
    shown = flag.otherwise if default in (None, []) else default
    option = Option(
        *filter(None, [flag_of(name), flag.short]),
        metavar=flag.metavar,
        help=flag.help + (f" [default: {shown}]" if shown != "" else ""),
    )
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _price(name: str, text: str) -> tuple[float, float]:
    try:
        read, written = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(
            "give two numbers, as in 0.15,0.60", param_hint=flag_of(name)
        ) from None
    return read, written


def _show_version(asked: bool) -> None:
    if asked:
        print(f"armchair {version('armchair')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
