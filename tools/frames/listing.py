"""A few words from a model, in as few tokens as its backend allows."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, create_model

from armchair.memory.records import Unmeasurable

from ..models.gateway import Gateway
from ..models.request import Request
from ..models.steps import Reply, ask_step
from ..templates import render_blocks
from ..text.names import spelling, tidy

PROMPTS = Path(__file__).parent / "prompts"
_LONGEST_ITEM = 80


class _Items(Reply):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # a count, or the novel 1984


async def ask_list(
    gateway: Gateway,
    what: str,
    most: int,
    tokens: int,
    grammar: str = "",
    how: dict[str, Any] | None = None,
    **told: Any,
) -> list[str]:
    """Where a reply can be begun, it is one plain line, which is cut off after `tokens`."""
    how = how or {}
    if not gateway.capabilities.begun_replies:
        return await ask_json_list(gateway, what, told | {"most": most, "begun": False}, **how)
    blocks = render_blocks(PROMPTS / f"{what}.jinja", begun=True, **told)
    request = Request(
        purpose=what,
        prompt=blocks["prompt"],
        prefill=blocks["prefill"],
        grammar=grammar,
        stop=["\n", "("],
        max_tokens=tokens,
        start_suffices=True,
    )
    call = await gateway.ask(request.but(**how | {"max_tokens": tokens}))
    items = [re.sub(r"^ (and )?(the )?", "", item) for item in call.reply.split(";")]
    if most > 1 and call.output_tokens >= tokens:
        items.pop()  # it may be half an item
    return _usable(items[:most])


async def ask_json_list(gateway: Gateway, what: str, told: dict[str, Any], **how: Any) -> list[str]:
    """`what` names the template and its reply's one field. No usable reply is an empty list."""
    try:
        reply = await ask_step(gateway, PROMPTS / f"{what}.jinja", _shape(what), told, **how)
    except Unmeasurable:
        return []
    return _usable(getattr(reply, what))


def _usable(items: list[str]) -> list[str]:
    return [tidy(item) for item in items if spelling(item) and len(item) <= _LONGEST_ITEM]


@cache
def _shape(what: str) -> type[Reply]:
    fields: dict[str, Any] = {what: (list[str], ...)}
    return create_model(what.title(), __base__=_Items, **fields)
