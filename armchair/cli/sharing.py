"""`view` and `export`. Neither needs a model, a key or a network."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Json, RunPath, app


@app.command(epilog="Example: armchair view runs/example")
def view(
    run: Annotated[
        Path | None, Argument(metavar="[RUN]", help="[default: list those in runs/]")
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Review a run in the browser: read, check, correct and steer."""
    import asyncio
    import threading
    import webbrowser

    from armchair.view.server import serve_until_interrupted

    def ready(address: str) -> None:
        print(f"The review page is at {address} (Ctrl-C stops it)", flush=True)
        if browser:  # some browsers do not return until they have the page
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    asyncio.run(serve_until_interrupted(run, port, ready))


@app.command(epilog="Example: armchair export runs/example -o report")
def export(
    run: RunPath,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="[default: RUN/export]")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier export.")] = False,
    quotes: Annotated[
        bool, Option("--quotes", help="Quote your own documents and tables, too.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a report, the findings, the tables and a script that reproduces the statistics."""
    from armchair.results import Run

    from .printing import say, say_json

    report = Run(run).export(output, overwrite=overwrite, quotes=quotes)
    if as_json:
        return say_json({"report": report, "folder": report.parent})
    say(f"Wrote {report}, with its results and tables beside it.")
