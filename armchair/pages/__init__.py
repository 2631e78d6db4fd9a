"""HTML for the review page, an export and a notebook. All text is escaped on its way in."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from armchair.agent.settings import LABELS
from armchair.memory.records import STUDIES
from armchair.tools.models.budget import describe_spend
from armchair.tools.text import figures

from ..report import cells, codes, derivation, status, terms
from . import limits
from .forest import forest
from .plot import bars, lay_out

FOLDER = Path(__file__).parent / "templates"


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
        "STUDIES": STUDIES,
        "GRADES": terms.GRADES,
        "terms": terms,
        "cells": cells,
        "CODES": codes,
        "LABELS": LABELS,
        "derivation": derivation,
        "response": status.response,
        "run_state": status.run_state,
        "figure": figures.figure,
        "LIMITS": limits,
        "forest": forest,
        "bars": bars,
        "lay_out": lay_out,
        "describe_spend": describe_spend,
    }
    environment.filters |= {
        "amount": figures.amount,
        "every_digit": figures.every_digit,
        "listed": figures.listed,
        "unit": figures.shown_unit,
        "count": "{:,}".format,
        "plural": figures.plural,
        "r": "{:.2f}".format,
        "percent": "{:.0%}".format,
        "when": lambda time: f"{datetime.fromtimestamp(time):%d %b, %H:%M}",
    }
    environment.tests["web_address"] = lambda text: bool(re.fullmatch(r"(?i)https?://\S+", text))
    return environment
