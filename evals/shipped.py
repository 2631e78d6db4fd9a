"""Truth tables from installed packages, so that the scorecard needs no download."""

from bisect import bisect_left
from pathlib import Path
from typing import Any

import periodictable
from statsmodels.datasets import statecrime

from armchair.tools.sheets.properties import read_properties

from .truth import Truth

_COLUMNS = Path(__file__).parent / "columns"
_NOBLE_GASES = [2, 10, 18, 36, 54, 86, 118]
_GASES = {1, 7, 8, 9, 17, *_NOBLE_GASES}  # periodictable gives their densities as liquids
_ALSO_OTHER_PLACES = {"Georgia", "New York", "Washington"}


def shipped_tables() -> list[Truth]:
    states = statecrime.load_pandas().data.rename(index=str.strip).drop("District of Columbia")
    by_state = {
        f"{name} (US state)" if name in _ALSO_OTHER_PLACES else str(name): {
            "violent_crime_rate": row.violent,
            "poverty_pct": row.poverty,
            "high_school_pct": row.hs_grad,
            "white_pct": row.white,
            "high_murder_rate": float(row.murder >= 5),
            "mostly_urban": float(row.urban > 50),
        }
        for name, row in states.iterrows()
    }
    elements = [periodictable.elements[number] for number in range(1, 93)]
    by_element = {element.name.capitalize(): _element(element) for element in elements}
    return [_truth("us_states", by_state), _truth("elements", by_element)]


def _truth(name: str, rows: dict[str, dict[str, Any]]) -> Truth:
    properties = read_properties(_COLUMNS / f"{name}.csv")
    values = {p.name: {entity: row[p.name] for entity, row in rows.items()} for p in properties}
    return Truth(name, list(rows), properties, values)


def _element(element: Any) -> dict[str, Any]:
    number = element.number
    period = bisect_left(_NOBLE_GASES, number)
    from_start, from_end = number - [0, *_NOBLE_GASES][period], _NOBLE_GASES[period] - number
    block = "s" if from_start <= 2 else "p" if from_end < 6 else "d" if from_end < 16 else "f"
    return {
        "atomic_weight": element.mass,
        "density": None if number in _GASES else element.density,
        "covalent_radius": element.covalent_radius and element.covalent_radius * 100,
        "period": float(period + 1),
        # Where the f block starts and ends, and whether bismuth is stable, are conventions.
        "block": None if number in (57, 71, 89) else block,
        "is_radioactive": None if number == 83 else float(number in (43, 61) or number > 83),
    }
