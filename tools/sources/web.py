"""Web search through Tavily. Each search is journalled and counts against the cap."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

import httpx

from armchair.memory.records import Entity, InputError, Property

from ..documents.pages import Page
from ..models.backend import Backend, Capabilities, Outcome
from ..models.connections import is_on_this_machine, read_within_limit
from ..models.dispatch import Accounts
from ..models.endpoints import Endpoint, checked_url, setting
from ..models.faults import Fault, retry_seconds
from ..models.request import Request
from ..models.services import ServiceGateway

NAME = "tavily"
CREDIT_COST = 0.008
_LONGEST_QUERY = 399
_RESULTS = 5


class Web:
    name = NAME
    paid = True

    def __init__(self) -> None:
        """With no key the client would still send the query."""
        self._key, url = setting("TAVILY_API_KEY"), setting("TAVILY_BASE_URL")
        if not self._key:
            raise InputError("--check tavily needs a key. Set TAVILY_API_KEY, or put it in .env.")
        self._url = checked_url(url) if url else None

    @asynccontextmanager
    async def connected(self, accounts: Accounts) -> AsyncIterator[Self]:
        backend = Tavily(self._key, self._url)
        endpoint = Endpoint(NAME, NAME, call_price=CREDIT_COST)
        self._gateway = ServiceGateway(endpoint, backend, accounts)
        try:
            yield self
        finally:
            await backend.close()

    async def pages(self, entity: Entity, prop: Property) -> list[Page]:
        found = await self._gateway.fetch(f"{entity.label} {prop.label}"[:_LONGEST_QUERY])
        return [Page(**page) for page in json.loads(found)]


class Tavily(Backend):
    capabilities = Capabilities(slots=4)

    def __init__(self, key: str, url: str | None) -> None:
        from tavily import AsyncTavilyClient

        self._key = key
        self._http = httpx.AsyncClient(
            trust_env=not (url and is_on_this_machine(url)),
            event_hooks={"response": [_heed_rate_limit, read_within_limit]},
        )
        self._client = AsyncTavilyClient(self._key, api_base_url=url, client=self._http)

    async def close(self) -> None:
        await self._http.aclose()

    async def answer(self, request: Request) -> Outcome:
        from tavily import errors

        try:
            found = await self._client.search(
                request.prompt, search_depth="basic", max_results=_RESULTS
            )
            pages = [
                {
                    "title": str(r.get("title") or ""),
                    "address": str(r["url"]),
                    "text": str(r["content"]),
                }
                for r in found["results"]
                if r.get("url") and r.get("content")
            ]
        except errors.BadRequestError:
            raise Fault("rejected", "Tavily rejected the query.") from None
        except errors.InvalidAPIKeyError:
            raise Fault("final", "Tavily refused the key.") from None
        except errors.ForbiddenError:
            raise Fault("final", "The Tavily plan is spent.") from None
        except Fault:
            raise
        except Exception as error:  # transport errors, and replies of another shape
            said = f"Tavily failed ({type(error).__name__})."
            raise Fault("passing", said, maybe_billed=True) from None
        return {"reply": json.dumps(pages).replace(self._key, "[key]")}


async def _heed_rate_limit(response: httpx.Response) -> None:
    """Tavily's own client would drop the wait that it asks for."""
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        wait = retry_seconds(response.headers.get("retry-after"))
        raise Fault("limited", "Tavily's rate limit was reached.", wait)
