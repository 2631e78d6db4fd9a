"""`label`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from armchair.agent.settings import LABELS

from .options import Json, RunPath, app

_EXAMPLES = """\b
Examples:
  armchair label RUN -o labels.xlsx    # a random sample of the texts, to fill in
  armchair label RUN labels.xlsx       # give it back
  armchair label RUN                   # how each code agrees with the labels so far"""


@app.command(epilog=_EXAMPLES)
def label(
    run: RunPath,
    sheet: Annotated[
        Path | None, Argument(metavar="[SHEET]", help="One that you have filled in.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write a sheet to fill in.")
    ] = None,
    size: Annotated[int, Option(metavar="N", help="Texts in that sheet.")] = LABELS,
    code: Annotated[
        list[str] | None, Option(metavar="NAME", help="A code for that sheet. [default: all]")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a sheet that you have changed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Label a sample of a run's texts, and see whether the model reads them as you do."""
    from armchair.memory.records import InputError
    from armchair.results import Run
    from armchair.shell import quoted

    from .printing import say, say_codes, say_json

    opened = Run(run)
    if sheet and output:
        raise InputError("Give a sheet that you have filled in, or -o for a new one, and not both.")
    if output:
        made = opened.sample(size, codes=code, output=output, overwrite=overwrite)
        if as_json:
            return say_json({"output": output, "texts": len(made), "codes": [*made.columns[2:]]})
        asked = [each.prop for each in opened.codebook() if each.prop.name in made.columns[2:]]
        return say(
            f"Wrote {len(made):,} texts, drawn at random, to {output}. For each, answer:",
            *(f"  {p.name}: {p.question} {' / '.join(p.levels)}".rstrip() for p in asked),
            "Write yes or no where that is asked, and ? if you cannot tell. You may leave out a "
            f"whole column. Then: {quoted('armchair', 'label', run, output)}",
        )
    changes = opened.label(sheet) if sheet else []
    if as_json:
        return say_json({"codes": opened.codebook(), "changes": changes})
    if not (codes := opened.codebook()):
        return say("This run has no codes. They need --text, and a question that a model read.")
    say_codes(opened, codes)
    say(*(change.sentence for change in changes))
