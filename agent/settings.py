"""What a user can set. A field here is a keyword in Python and a flag on the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import Field, ValidationError

from armchair.memory.records import InputError, Record

DEFAULT_HYPOTHESES = 20
CHECKS, CHECKS_OF_A_ROW = 60, 80  # a row shares the budget with twenty, so its bar is higher
LABELS = 50  # texts in a sample for a person to label
# Another model's address and price must not be carried over.
_BOUND_TO = {"model": ["base_url", "price"], "planner_model": ["planner_price"]}

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
Positive = Annotated[Amount, Field(gt=0)]
Price = tuple[Amount, Amount]
Options = dict[str, Any]  # settings by name; None leaves one at its default
Group = Literal["endpoint", "planner", "checks"]


@dataclass(frozen=True)
class Flag:
    """How the command line offers a setting. A command takes it by its name or with its group."""

    metavar: str
    help: str
    group: Group | None = None
    otherwise: str = ""  # what applies if it is not given, where that is no plain value
    short: str = ""


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class Settings(Record):
    model: Annotated[
        str, Flag("MODEL", "local, PROVIDER/NAME, or any name with --base-url.", short="-m")
    ] = "local"
    base_url: Annotated[
        str | None,
        Flag("URL", "An OpenAI-protocol endpoint. Its key is ARMCHAIR_API_KEY.", "endpoint"),
    ] = None
    price: Annotated[Price | None, Flag("IN,OUT", "Dollars per million tokens.", "endpoint")] = None
    cost_limit: Annotated[
        Amount | None, Flag("USD", "The most the run may cost.", "endpoint", "5 if it has a price")
    ] = None
    call_limit: Annotated[
        Count | None, Flag("N", "The most calls.", "endpoint", "10000 if no price is known")
    ] = None
    concurrency: Annotated[
        Count | None,
        Field(le=1024),
        Flag("N", "The most calls at once.", "endpoint", "what the endpoint takes"),
    ] = None
    timeout: Annotated[
        Positive | None,
        Flag(
            "SECONDS",
            "The wait for one reply.",
            "endpoint",
            "120, or more for reasoning",
        ),
    ] = None
    reasoning_effort: Annotated[
        Literal["none", "minimal", "low", "medium", "high", "default"] | None,
        Flag(
            "LEVEL",
            "none, minimal, low, medium, high, or default for the model's own.",
            "endpoint",
            "the least for cells, and the model's own for plans",
        ),
    ] = None
    cluster: Annotated[
        str | None, Flag("ADDRESS", "Spread the calls over a Dask cluster.", "endpoint")
    ] = None

    planner_model: Annotated[
        str | None, Flag("MODEL", "Another model for planning and naming entities.", "planner")
    ] = None
    planner_price: Annotated[
        Price | None, Flag("IN,OUT", "The same as --price, for --planner-model.", "planner")
    ] = None

    seed: Annotated[int, Field(ge=0, le=1_000_000), Flag("N", "Fixes sampling.")] = 0
    repeats: Annotated[
        Count, Field(le=100), Flag("N", "Ask each cell this many times, and keep every answer.")
    ] = 1
    unknown_names: Annotated[
        Literal["leave", "guess"],
        Flag("WHAT", "leave or guess the cells of a name that the embedded model does not know."),
    ] = "leave"
    hypotheses: Annotated[
        Count | None,
        Flag(
            "N",
            "Stop after this many explanations.",
            None,
            f"{DEFAULT_HYPOTHESES}, unless --hours is given",
        ),
    ] = None
    hours: Annotated[Positive | None, Flag("H", "Stop after this long.")] = None
    complete: Annotated[
        bool, Flag("", "Fill every cell, even for an explanation that looks hopeless.")
    ] = False
    library: Annotated[
        str | None, Flag("FILE", "Further traits that may explain, in the library's form.")
    ] = None
    splits: Annotated[Count, Field(le=100), Flag("N", "The most splits of a tree.")] = 8
    sample_size: Annotated[int, Field(ge=25, le=2000), Flag("N", "Entities to name or draw.")] = 100
    sample_from: Annotated[
        str | None,
        Flag(
            "FRAME",
            "Draw entities at random from wikidata, a folder of documents or a table.",
            otherwise="the model names them",
        ),
    ] = None
    read: Annotated[
        str | None,
        Flag(
            "SOURCE",
            "Estimate each cell from the entity's own document, in wikipedia or a folder.",
            otherwise="the model's memory",
        ),
    ] = None
    read_limit: Annotated[
        Annotated[int, Field(ge=40)] | None,
        Flag(
            "N",
            "Texts that the model reads for a yes/no question, before a probe settles the rest.",
            otherwise="80; through an endpoint 300, or all for a table",
        ),
    ] = None

    random_labels: Annotated[
        bool, Flag("", "You drew the texts that are labelled in --data at random.")
    ] = False

    check: Annotated[
        list[str],
        Flag(
            "SOURCE",
            "Check cells against wikipedia, wikidata, tavily, a folder or a table.",
            "checks",
        ),
    ] = []
    check_limit: Annotated[
        Annotated[int, Field(ge=12, le=300)] | None,
        Flag(
            "N",
            "Entities to check for each finding.",
            "checks",
            f"{CHECKS}, {CHECKS_OF_A_ROW} by sources in a sweep, or {3 * LABELS} texts",
        ),
    ] = None

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        fields = cls.model_fields.items()
        return {name: m for name, field in fields for m in field.metadata if isinstance(m, Flag)}

    @classmethod
    def kind(cls, name: str) -> Any:
        """A setting's type, without its checks and without None."""
        kind = cls.model_fields[name].annotation
        while get_origin(kind) in (Annotated, Union, UnionType):
            kind = get_args(kind)[0]
        return kind

    @classmethod
    def choices(cls, name: str) -> tuple[str, ...]:
        return get_args(cls.kind(name)) if get_origin(cls.kind(name)) is Literal else ()

    @classmethod
    def build(cls, options: Options, stored: dict[str, Any] | None = None) -> "Settings":
        if unknown := options.keys() - cls.model_fields.keys():
            known = ", ".join(cls.model_fields)
            raise InputError(f"There is no setting {min(unknown)!r}. The settings are {known}.")
        given = {name: value for name, value in options.items() if value is not None}
        if isinstance(sources := given.get("check"), str | Path | Sequence):
            from armchair.tools.sources.wiring import stored_name  # too slow for --help

            listed = [sources] if isinstance(sources, str | Path) else sources
            given["check"] = list(map(stored_name, listed))
        for name in ("read", "sample_from"):
            if isinstance(place := given.get(name), str | Path):
                from armchair.tools.frames.wiring import stored_frame
                from armchair.tools.sources.wiring import stored_name

                given[name] = stored_name(place) if name == "read" else stored_frame(place)
        if isinstance(traits := given.get("library"), str | Path):
            given["library"] = str(Path(traits).expanduser().absolute())
        stored = dict(stored or {})
        for model, its_own in _BOUND_TO.items():
            if given.get(model, stored.get(model)) != stored.get(model):
                stored |= dict.fromkeys(its_own)
        try:
            return cls.model_validate(stored | given)
        except ValidationError as error:
            first = error.errors()[0]
            flag = flag_of(str(first["loc"][0]))
            raise InputError(f"{flag} cannot be {first['input']!r}: {first['msg']}.") from None

    @property
    def has_documents(self) -> bool:
        return bool(self.read)

    @property
    def hypothesis_limit(self) -> int | None:
        return self.hypotheses or (None if self.hours else DEFAULT_HYPOTHESES)

    @property
    def checks(self) -> int:
        return self.check_limit or CHECKS

    @property
    def checks_of_a_row(self) -> int:
        return self.check_limit or CHECKS_OF_A_ROW

    def describe_limits(self) -> str:
        limits = [f"{self.hypothesis_limit} hypotheses"] if self.hypothesis_limit else []
        limits += [f"{self.hours:g} hours"] if self.hours else []
        return f"Stops after {' or '.join(limits)}; --hypotheses and --hours change that."
