"""`mcp`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from . import options as shared
from .options import app, with_settings


@app.command(epilog="Example: claude mcp add armchair -- armchair mcp ~/studies --show-texts")
@with_settings(*shared.STUDY)
def mcp(
    folder: Annotated[
        Path,
        Argument(metavar="[FOLDER]", help="It may use the tables here, and writes under runs/."),
    ] = Path(),
    show_texts: Annotated[
        bool, Option("--show-texts", help="Let it read your exploration texts and rows.")
    ] = False,
    **options: Any,
) -> None:
    """Serve your AI assistant over stdio. It proposes explanations, and Armchair tests them.

    The model, the cap and the sources come from this command alone.
    """
    from armchair.assistant.desk import Desk
    from armchair.assistant.grant import Grant
    from armchair.assistant.server import server_for
    from armchair.assistant.worker import Worker

    grant = Grant.of(folder, options, show_texts)
    server_for(Desk(grant, Worker(grant.options).take)).run()
