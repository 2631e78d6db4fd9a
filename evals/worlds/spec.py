"""What a world holds. Users write the same fields in a JSON or TOML file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from armchair.agent.settings import CHECKS_OF_A_ROW
from armchair.memory.records import InputError, Record
from armchair.tools.sheets.reading import read_settings

from .vocabulary import MOST_COLUMNS

_MOST_EXPLAINED = 0.9

Share = Annotated[float, Field(ge=0, le=1)]
EffectKind = Literal[
    "linear", "group", "subgroup", "curved", "confounded", "reversal", "share", "types", "cause"
]
COLUMNS_OF: dict[EffectKind, int] = {
    "linear": 2,
    "group": 2,
    "curved": 2,
    "subgroup": 3,
    "confounded": 3,
    "reversal": 3,
    "share": 1,  # a yes/no column whose yes is r / 2 above one half
    "cause": 1,  # of the world's one outcome, which the run is then asked to explain
    "types": 3,  # yes/no columns, any two of which correlate r
}


class Effect(Record):
    kind: Annotated[EffectKind, BeforeValidator(lambda text: str(text).strip().casefold())]

    r: Annotated[float, Field(ge=-0.7, le=0.7)] = 0.4
    count: Annotated[int, Field(ge=1, le=MOST_COLUMNS)] = 1


class Spec(Record):
    """The defaults are the reference world."""

    name: str = "reference"
    entities: Annotated[int, Field(ge=25, le=2000)] = 300
    sample: Annotated[int, Field(ge=25, le=2000)] | None = None  # drawn at first, if not all
    asked: bool = False  # each effect is a person's own test, which they extend while they can
    effects: list[Effect] = [
        Effect(kind="linear"),
        Effect(kind="linear", r=-0.4),
        Effect(kind="group"),
        Effect(kind="subgroup", r=0.6),
        Effect(kind="confounded"),
        Effect(kind="reversal"),
    ]
    null_columns: Annotated[int, Field(ge=0)] = 0  # related to nothing
    binary: bool = False  # every column is a yes or no
    estimate_r: Annotated[float, Field(gt=0, le=1)] = 0.9  # of estimates with the truth
    shared_error: Share = 0.6  # of the error's variance, from one impression of the entity
    lean: Annotated[float, Field(ge=-2, le=2)] = 0.0  # towards yes, in standard deviations
    false_beliefs: Annotated[int, Field(ge=0)] = 2
    unknown: Annotated[Share, Field(le=0.5)] = 0.02  # on average; more for the obscure
    source_error: Share = 0.0
    checks: Annotated[int, Field(ge=0, le=300)] = 60  # entities per finding; 0 for no source
    hypotheses: Annotated[int, Field(ge=1, le=10_000)] = 105  # every pair of 15 columns

    @property
    def has_outcome(self) -> bool:
        return any(effect.kind == "cause" for effect in self.effects)

    @property
    def columns(self) -> int:
        return (
            self.null_columns
            + self.has_outcome
            + sum(COLUMNS_OF[e.kind] * e.count for e in self.effects)
        )


def _large(name: str, times: int, null_columns: int, hypotheses: int) -> Spec:
    effects = [effect.but(count=times) for effect in (*Spec().effects, Effect(kind="curved"))]
    return Spec(name=name, effects=effects, null_columns=null_columns, hypotheses=hypotheses)


_CAUSES = [Effect(kind="cause", count=2), Effect(kind="cause", r=-0.4)]
_AS_BY_DEFAULT: dict[str, Any] = {"entities": 100, "hypotheses": 20, "checks": CHECKS_OF_A_ROW}
_NEW_KINDS = [
    Effect(kind="share", r=0.5),
    Effect(kind="share", r=0, count=3),
    Effect(kind="types", r=0.5),
]
PRESETS = {
    spec.name: spec
    for spec in (
        Spec(),
        Spec(name="independent", shared_error=0, false_beliefs=0, checks=0),
        Spec(name="small", entities=100),
        Spec(name="sweep", effects=_CAUSES, null_columns=17, **_AS_BY_DEFAULT),
        Spec(name="noisy", estimate_r=0.75),
        Spec(name="binary", binary=True),
        Spec(name="wrong-source", source_error=0.1),
        Spec(name="kinds", entities=150, lean=0.6, effects=[*_NEW_KINDS, *Spec().effects[:3]]),
        Spec(
            name="extended",
            entities=700,
            sample=100,
            asked=True,
            effects=[Effect(kind="linear", r=0), Effect(kind="linear", r=0.3)],
        ),
        _large("wide", 2, 6, 780),
        _large("long", 6, 18, 1000),
    )
}


def read_spec(name: str | Path) -> Spec:
    path = Path(name)
    if str(name).casefold() in PRESETS and not path.is_file():
        return PRESETS[str(name).casefold()]
    if not path.is_file():
        raise InputError(f"--spec takes a file, or one of {', '.join(PRESETS)}.")
    try:
        fields = read_settings(path)
        spec = Spec.model_validate(
            {"name": path.stem} | fields if isinstance(fields, dict) else fields
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}, {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    if not 2 <= spec.columns <= MOST_COLUMNS:
        raise InputError(f"{path} needs {spec.columns} columns. A world has 2 to {MOST_COLUMNS}.")
    if spec.asked and any(COLUMNS_OF[effect.kind] != 2 for effect in spec.effects):
        raise InputError(f"{path}, asked: it takes only effects of two columns.")
    if sum(e.r**2 * e.count for e in spec.effects if e.kind == "cause") > _MOST_EXPLAINED:
        raise InputError(f"{path}, effects: the causes' squared r must add up to 0.9 at most.")
    if 0 < spec.checks < 12:
        raise InputError(f"{path}, checks: give 0, or at least 12.")
    return spec
