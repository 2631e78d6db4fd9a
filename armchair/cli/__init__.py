"""The command line: thin layers over the Python API."""

import sys

from .options import app


def main() -> None:
    from . import discovery, evaluation, reading, tables  # noqa: F401  (each adds its commands)

    debug = "--debug" in sys.argv
    try:
        app(
            args=[argument for argument in sys.argv[1:] if argument != "--debug"],
            prog_name="armchair",
        )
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
