"""The paper's way from a hypothesis to properties: written prompts, free text, then parsing."""

from armchair.memory.records import InputError, Property, Unmeasurable
from armchair.tools.models.gateway import Gateway
from armchair.tools.models.replies import json_object
from armchair.tools.models.request import Request
from armchair.tools.models.steps import Reply, ask_step
from armchair.tools.sheets.properties import from_descriptions
from armchair.tools.templates import render

from .methods import PROMPTS

_ROOM = 400  # tokens


class Prompts(Reply):
    system: str
    user: str


async def properties_for(
    gateway: Gateway, hypothesis: str, count: int | None = None
) -> list[Property]:
    """Those that survive parsing, which may be none."""
    asked = {"hypothesis": hypothesis, "count": count}
    try:
        prompts = await ask_step(gateway, PROMPTS / "write_prompts.jinja", Prompts, asked)
    except Unmeasurable:
        return []
    prompt = render(PROMPTS / "describe_properties.jinja", user=prompts.user, **asked)
    notes = await gateway.ask(
        Request(
            purpose="describe_properties", system=prompts.system, prompt=prompt, max_tokens=_ROOM
        )
    )
    prompt = render(PROMPTS / "parse_properties.jinja", notes=notes.reply)
    parsed = await gateway.ask(Request(purpose="parse_properties", prompt=prompt, max_tokens=_ROOM))
    properties = []
    for name, entry in (json_object(parsed.reply) or {}).items():
        try:
            properties += from_descriptions("The model's reply", {name: entry})
        except InputError:
            continue
    return properties[:count]
