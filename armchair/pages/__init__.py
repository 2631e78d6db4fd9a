"""HTML for the review page, an export and a notebook. All text is escaped on its way in."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from armchair.agent.evidence.ranking import WEIGHTS
from armchair.agent.evidence.wording import amount, figure
from armchair.memory.records import ARTEFACT_CHECKS, STUDIES
from armchair.tools.models.budget import describe_spend

from ..review import story
from .plot import bars, lay_out

FOLDER = Path(__file__).parent / "templates"
# A sign for each grade, so that none depends on colour, and what it means.
GRADES = {
    "checked": ("✔", "It holds after a random sample of its cells was checked against sources."),
    "observed": ("■", "It holds in your own values. No model made any of them."),
    "estimated": ("●", "A pattern in the model's estimates. It may not be true of the world."),
    "simulated": ("◇", "Held in simulated people. It is only the model's picture of people."),
    "lead": ("◐", "Seen only once, or in columns that the model may not know."),
    "artefact": ("⚠", "It comes from how the model answers, or sources explain it away."),
    "not_found": ("○", "Tested, and not supported."),
    "unmeasurable": ("?", "The model does not know enough to test it."),
}


def grades_of(command: str) -> dict[str, tuple[str, str]]:
    """In a survey, `simulated` takes the place of `observed` and `estimated`."""
    unused = ("observed", "estimated") if command == "survey" else ("simulated",)
    return {grade: shown for grade, shown in GRADES.items() if grade not in unused}


def render(name: str, **variables: Any) -> str:
    return _environment().get_template(name).render(**variables)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "ARTEFACT_CHECKS": (*ARTEFACT_CHECKS, "knowledge"),  # the summary tells of these
        "STUDIES": STUDIES,
        "GRADES": GRADES,
        "grades_of": grades_of,
        "WEIGHTS": WEIGHTS,
        "story": story,
        "bars": bars,
        "figure": figure,
        "lay_out": lay_out,
        "describe_spend": describe_spend,
    }
    environment.filters |= {
        "amount": amount,
        "count": "{:,}".format,
        "plural": story.plural,
        "r": "{:.2f}".format,
        "percent": "{:.0%}".format,
        "when": lambda time: f"{datetime.fromtimestamp(time):%d %b, %H:%M}",
    }
    environment.tests["web_address"] = lambda text: bool(re.fullmatch(r"(?i)https?://\S+", text))
    return environment
