"""A cell and a column in words."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from armchair.memory.records import PLACEBO, Cell, Property, Reading, Trait
from armchair.tools.text.figures import every_digit, shown_unit
from armchair.tools.text.phrases import having

MARKS = "~ marks a model's estimate, and ✔ a checked value."
_GIVERS = {"model": "The model", "source": "A source", "table": "Your table", "person": "You"}


def heading(prop: Property) -> str:
    unit = "a made-up property" if prop.name == PLACEBO else shown_unit(prop)
    return f"{prop.label} ({unit})" if unit else prop.label


def definition(prop: Property, simulated: bool) -> str:
    given = "From your table." if prop.supplied else "Code counts it."
    given = "A trait, which the model is shown." if simulated else given
    said = [prop.question or given]
    if prop.rewording:
        also = "And, counted in reverse" if prop.reverse_keyed else "Also as"
        said.append(f"{also}: {prop.rewording}")
    if prop.phrases:
        said.append(f"Code counts the texts that {having(prop.phrases)}, in any case.")
    if prop.mention:
        said.append("It records whether the entity's document says so, not whether it is so.")
    if prop.requires:
        said.append(f"Asked only after a yes to “{prop.requires}”")
    return " ".join(said)


def giver(cell: Cell, prop: Property) -> str:
    if cell.state == "inferred":
        return "A probe, from the model's answers on other texts"
    if prop.phrases and cell.method:
        return "Counted in the text"
    return _GIVERS[cell.origin] + ", reading a document" * cell.was_read


def cell_text(cell: Reading | None, prop: Property) -> str:
    """The answer and, where the tests used the mean of the model's likely answers, that too."""
    if cell is None or cell.answer is None:
        state = cell.state if cell else ""
        return "unknown" if state == "corrected" else state.replace("_", " ")
    text = cell.label or every_digit(cell.value or 0)
    if prop.kind == "binary":
        text = "yes" if cell.value else "no"
        text += f" ({round(cell.expected * 100, 2):.4g}% yes)" if cell.expected is not None else ""
    elif prop.options and cell.expected is None:
        text = next((name for name, code in prop.options.items() if code == cell.value), text)
    elif prop.options:
        text = f"{cell.expected:.3f}"
    elif cell.expected is not None and cell.expected != cell.value:
        text += f" (mean {cell.expected:.5g})"
    return f"~{text}" if type(cell) is Cell and cell.origin == "model" else text


def counts(counted: Counter[str] | dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counted.items()) or "none"


def answers(cells: Iterable[Reading | None], prop: Property) -> str:
    """How simulated people's answers to a survey question are spread. Otherwise empty."""
    chances = [cell.chances for cell in cells if cell and cell.chances]
    shares = zip(prop.options.items(), map(fmean, zip(*chances, strict=True)), strict=False)
    return "; ".join(f"{share:.0%} {option} ({code:g})" for (option, code), share in shares)


def trait_text(trait: Trait, prop: Property) -> str:
    if prop.kind in ("binary", "category"):
        return f"{prop.label}: {trait.level or ('yes' if trait.above else 'no')}"
    return f"{prop.label} {'above' if trait.above else 'at most'} {every_digit(trait.split)}"
