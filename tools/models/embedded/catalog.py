"""The models that `-m local` can name."""

from dataclasses import dataclass, replace
from pathlib import Path

from armchair.memory.records import InputError

from ..abilities import Abilities
from .space import WORKING_GB

# All that is asked of an embedded model, unless its entry says more.
BASIC = Abilities(
    reasons=False,
    plans_whole=False,
    varies_ideas=False,
    rates_qualities=False,
    reads_at_length=False,
    confirms_deaths=False,
)


@dataclass(frozen=True)
class Checkpoint:
    """A model that is published as safetensors, and converted on first use."""

    repository: str
    download_gb: float
    converted_gb: float
    quant: str = "int8"  # Armchair's own engine runs this form, and llama.cpp the others
    skips_thinking: bool = False  # it answers at once only after an empty thought
    abilities: Abilities = BASIC
    working_gb: float = WORKING_GB

    @property
    def name(self) -> str:
        return f"{self.repository.split('/')[1]}-{self.quant}"

    @property
    def is_gguf(self) -> bool:
        return self.quant != "int8"


@dataclass(frozen=True)
class HubFile:
    repository: str
    filename: str | None

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.repository, self.filename]))


LocalModel = Checkpoint | HubFile | Path

CHECKPOINTS = {
    "3b": Checkpoint(
        "HuggingFaceTB/SmolLM3-3B",
        6.2,
        3.7,
        skips_thinking=True,
        abilities=replace(BASIC, recognises_names=True),
    ),
    # Its heads share no keys, so even the fewest prefixes take 1.6 GB.
    "1.7b": Checkpoint("HuggingFaceTB/SmolLM2-1.7B-Instruct", 3.4, 2.0, working_gb=1.8),
    "135m": Checkpoint(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        0.3,
        0.2,
        abilities=replace(BASIC, judges_privacy=False),
    ),
}
CHECKPOINTS |= {  # the test of a name was measured on Armchair's own engine alone
    "3b-q8": replace(CHECKPOINTS["3b"], quant="Q8_0", converted_gb=3.3, abilities=BASIC),
    "3b-q4": replace(CHECKPOINTS["3b"], quant="Q4_0", converted_gb=1.9, abilities=BASIC),
    "1.7b-q8": replace(CHECKPOINTS["1.7b"], quant="Q8_0", converted_gb=1.8),
    "135m-q8": replace(CHECKPOINTS["135m"], quant="Q8_0"),
}
DEFAULT = "3b"


def find(name: str) -> LocalModel:
    """The model for what follows `local/`."""
    if (name.lower() or DEFAULT) in CHECKPOINTS:
        return CHECKPOINTS[name.lower() or DEFAULT]
    path = Path(name).expanduser()
    if path.is_file():
        return path
    parts = name.split("/", 2)
    if len(parts) > 1 and parts[0].strip(".~") and not parts[1].lower().endswith(".gguf"):
        return HubFile("/".join(parts[:2]), parts[2] if len(parts) > 2 else None)
    raise InputError(
        f"There is no embedded model or file called {name!r}. Use "
        + ", ".join(f"local/{known}" for known in CHECKPOINTS)
        + ", local/PATH.gguf or local/OWNER/REPOSITORY."
    )


def identity(model: LocalModel) -> str:
    """Differs whenever the weights may, so that answers are not reused across models."""
    if isinstance(model, Path):
        stat = model.stat()
        return f"{model.name}-{stat.st_size}-{int(stat.st_mtime)}"
    return model.name
