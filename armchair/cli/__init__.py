"""The command line: thin layers over the Python API."""

import os
import sys

from typer import Typer

from .options import app

_INTERRUPTED = 130


def main() -> None:
    from . import (  # noqa: F401  (each adds its commands)
        assisting,
        discovery,
        evaluation,
        labels,
        reading,
        resuming,
        sharing,
        steering,
        tables,
        trees,
        worlds,
    )

    execute(app, "armchair")


def execute(commands: Typer, name: str) -> None:
    debug = "--debug" in sys.argv
    try:
        commands(
            args=[argument for argument in sys.argv[1:] if argument != "--debug"],
            prog_name=name,
        )
    except SystemExit as ended:
        if ended.code == _INTERRUPTED:
            # The run is saved. A normal exit would wait for the threads of a download.
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
    except Exception as error:
        if debug:
            raise
        from armchair.memory.records import ArmchairError, InputError

        from .terminal import printable

        message = str(error)
        if not isinstance(error, ArmchairError):
            message = f"{type(error).__name__}: {error}. Add --debug to see where it happened."
        print(f"armchair: {printable(message)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
