"""A function behind a real endpoint on loopback."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from armchair.evals.in_process import Answer


@asynccontextmanager
async def endpoint(answer: Answer, latency: float = 0, slots: int = 64) -> AsyncIterator[str]:
    """Yields its address. Requests beyond the slots wait their turn."""
    free = asyncio.Semaphore(slots)

    async def complete(request: web.Request) -> web.Response:
        body = await request.json()
        asked = body.get("response_format", {}).get("json_schema", {})
        prompt = body["messages"][-1]["content"]
        async with free:
            await asyncio.sleep(latency)
        reply = answer(asked.get("name", ""), prompt, asked.get("schema", {}), body.get("seed", 0))
        message = {"role": "assistant", "content": json.dumps(reply)}
        read = len(prompt) // 4
        return web.json_response(
            {
                "id": "stand-in",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": read,
                    "completion_tokens": 10,
                    "total_tokens": read + 10,
                },
            }
        )

    async def respond(request: web.Request) -> web.Response:
        """The Responses API, which one of the benchmark's peers uses."""
        body = await request.json()
        async with free:
            await asyncio.sleep(latency)
        reply = answer("", str(body["input"]), {}, 0)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return web.json_response(
            {
                "id": "stand-in",
                "object": "response",
                "status": "completed",
                "output": [{"type": "message", "role": "assistant", "content": content}],
                "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
            }
        )

    async def advertise(request: web.Request, response: web.StreamResponse) -> None:
        """Some clients slow themselves down unless they are told of a generous rate limit."""
        for what in ("limit-requests", "limit-tokens", "remaining-requests", "remaining-tokens"):
            response.headers[f"x-ratelimit-{what}"] = "1000000000"

    app = web.Application()
    app.on_response_prepare.append(advertise)
    app.add_routes([web.post("/v1/chat/completions", complete), web.post("/v1/responses", respond)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()
