"""An OpenAI-protocol endpoint on loopback, with a set latency and number of slots."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

Answer = Callable[[str, str, dict[str, Any], int], dict[str, Any]]  # purpose, prompt, schema, seed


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

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()
