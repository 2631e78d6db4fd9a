"""The work that is timed."""

import time

import openai
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from armchair.evals.worlds.spec import PRESETS
from armchair.evals.worlds.trial import QUESTION
from armchair.tools.tasks import map_limited

__all__ = ["QUESTION", "RUN_WORLD", "bare_loop", "table_job"]

RUN_WORLD = PRESETS["wide"].but(hypotheses=60)
_COLUMNS = 10


def table_job(cells: int) -> tuple[dict[str, list[str]], list[str]]:
    """Properties and names."""
    properties = {
        f"trait_{n}": [f"How much of trait {n} has it?", "0-100"] for n in range(_COLUMNS)
    }
    return properties, [f"Thing {n}" for n in range(cells // _COLUMNS)]


async def bare_loop(url: str, calls: int, in_flight: int) -> float:
    """Seconds for as many calls, with no journal, parsing or table."""
    async with openai.DefaultAioHttpClient(trust_env=False) as http:
        chat = ChatOpenAI(
            model="stand-in",
            base_url=url,
            api_key=SecretStr("none"),
            use_responses_api=False,
            http_async_client=http,
        )
        started = time.perf_counter()
        await map_limited(lambda n: chat.ainvoke(f"Entity: Thing {n}"), range(calls), in_flight)
        return time.perf_counter() - started
