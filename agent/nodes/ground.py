"""Check a sample of the confirmation entities against the sources, if there are any."""

from ..scrutiny.sources import SourceCheck
from ..state import State


async def ground(state: State, sources: SourceCheck) -> State:
    await sources.check(state["hypothesis_id"])
    return state
