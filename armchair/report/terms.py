"""The words that a report uses, and what they mean."""

from armchair.memory.records import FindingKind
from armchair.tools.text.figures import figure

Span = tuple[float, float, float]  # a value, and the ends of its interval

# A sign for each grade, so that none depends on colour, and what it means.
GRADES = {
    "checked": (
        "✔",
        "It holds after a random sample of its cells was checked, by sources or by you.",
    ),
    "observed": (
        "■",
        "It holds in your own values, or in counts of your texts. No model made any.",
    ),
    "estimated": ("●", "A pattern in the model's estimates. It may not be true of the world."),
    "simulated": ("◇", "Held in simulated people. It is only the model's picture of people."),
    "lead": ("◐", "Seen only once, or in columns that the model may not know."),
    "artefact": ("⚠", "It comes from how the model answers, or sources explain it away."),
    "not_found": ("○", "Tested, and not shown. Its interval says what is still possible."),
    "unmeasurable": ("?", "The model does not know enough to test it."),
}
GLOSSARY = {
    "Entity, cell": "One of the things studied, and its value in one column.",
    "Exploration, confirmation": "The entities are split at random. An idea is tried on the first "
    "part. If it looks real, one test is fixed and run on the second. An explanation that "
    "was fixed beforehand is tested on all.",
    "r": "How closely two columns move together, from \u22121 (opposite ways) through 0 "
    "(unrelated) to 1 (the same way).",
    "95% interval": "The values that the data leave plausible.",
    "p": "How often chance alone would give so strong a result. It must be below 0.05 after "
    "allowing for all the run's tests.",
    "~4 (mean 3.7)": "The model answered 4. Over all the answers that it found likely the mean is "
    "3.7, and tests use that.",
}


def grades_of(command: str) -> dict[str, tuple[str, str]]:
    """In a survey, `simulated` takes the place of `observed` and `estimated`."""
    unused = ("observed", "estimated") if command == "survey" else ("simulated",)
    return {grade: shown for grade, shown in GRADES.items() if grade not in unused}


def name_of_effect(kind: FindingKind) -> str:
    return "share" if kind == "share" else "r"


def effect_text(effect: float, kind: FindingKind) -> str:
    return f"{'r = ' * (kind != 'share')}{figure(effect, kind)}"
