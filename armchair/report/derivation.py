"""How a model's reply became a cell's value, where the two differ."""

import math

from armchair.memory.records import Call, Cell, Property, Reading
from armchair.tools.cells.amounts import numbers_in, read_amount
from armchair.tools.cells.parsing import parse_reply
from armchair.tools.text.figures import every_digit, shown_unit, with_unit


def of_a_reply(reading: Reading, call: Call, prop: Property) -> str:
    """The reply is read again without its chances, which shows what each step did."""
    if reading.value is None or prop.kind not in ("number", "ordinal"):
        return ""
    if words := call.request.get("rating_words"):
        scale = ", ".join(word.strip() for word in words)
        return f"The model's chances for each word ({scale}) give its place on the column's scale."
    is_an_amount = call.request.get("is_an_amount")
    plain = read_amount(call, prop, False) if is_an_amount else parse_reply(call.reply, prop)
    numbers, said = numbers_in(call.reply), []
    if plain.value is None or not numbers:
        return ""
    if is_an_amount and numbers[1:]:
        numbers = [(numbers[0] + numbers[1]) / 2]
        said.append(f"A range counts as its middle, {every_digit(numbers[0])}.")
    if not any(math.isclose(number, plain.value) for number in numbers):
        value = with_unit(every_digit(plain.value), shown_unit(prop))
        said.append(f"Converted to the column's unit and scale, the reply is {value}.")
    if (mean := reading.measurement) != plain.value:
        said.append(
            f"The model was unsure, so tests use the mean of its likely answers, {mean:,.5g}."
        )
    return " ".join(said)


def of_a_cell(cell: Cell, prop: Property) -> str:
    """What is not told by any one reply."""
    if cell.value is None or cell.lesson_id:
        return ""
    if cell.origin == "source" and prop.kind == "number" and cell.quote:
        if cell.value in numbers_in(cell.quote):
            return ""
        return "The value is worked out from this, in the column's own unit and scale."
    if len(cell.readings) < 2:
        return ""
    if prop.indicators:
        return "The value counts how many of the answers below are yes."
    return f"The value is drawn from all {len(cell.readings)} answers below, so it may match none."
