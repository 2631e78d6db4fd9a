"""One small, typed request to a model, validated and repaired a bounded number of times."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from armchair.memory.records import Unmeasurable

from ..templates import render, render_blocks
from .gateway import Gateway
from .grammar import one_line_object, one_of
from .replies import json_object
from .request import Request

ATTEMPTS = 3
_REPAIR = Path(__file__).parent / "repair.jinja"


class Reply(BaseModel):
    """Extra fields are tolerated in a reply, though strict endpoints need the schema closed."""

    model_config = ConfigDict(
        str_strip_whitespace=True,
        str_max_length=300,
        json_schema_extra={"additionalProperties": False},
    )


R = TypeVar("R", bound=Reply)


class Objection(Exception):
    """Raised by a step's check. The model is shown the message and asked again."""


async def ask_step(
    gateway: Gateway,
    template: Path,
    shape: type[R],
    variables: dict[str, Any],
    *,
    check: Callable[[R], None] = lambda reply: None,
    temperature: float = 0.0,
    seed: int = 0,
    max_tokens: int = 100,
) -> R:
    prompt = render(template, **variables)
    schema = _portable(shape.model_json_schema())
    request = Request(
        purpose=template.stem,
        prompt=prompt,
        reply_schema=schema,
        temperature=temperature,
        seed=seed,
        max_tokens=max_tokens,
    )
    if gateway.capabilities.begun_replies:
        prefill, grammar = one_line_object(schema)
        request = request.but(reply_schema=None, prefill=prefill, grammar=grammar, stop=["\n"])
    for attempt in range(1, ATTEMPTS + 1):
        call = await gateway.ask(request)
        text = request.prefill + call.reply
        try:
            if call.error or call.refused:
                raise Objection(call.error or "It was refused.")
            reply = shape.model_validate(json_object(text))
            check(reply)
            return reply
        except ValidationError:
            problem = f"It must be one JSON object with {', '.join(shape.model_fields)}."
        except Objection as objection:
            problem = str(objection)
        request = request.but(
            prompt=render(_REPAIR, prompt=prompt, reply=text[:400], problem=problem),
            temperature=max(temperature, 0.4 * attempt),
            seed=seed * ATTEMPTS + attempt,
        )
    raise Unmeasurable(f"The model gave no usable {template.stem} in {ATTEMPTS} tries. {problem}")


async def ask_choice(
    gateway: Gateway, template: Path, choices: Sequence[str], **variables: Any
) -> str:
    """One of many. A small model chooses better in a begun line than in JSON."""
    begun = gateway.capabilities.begun_replies
    variables |= {"choices": choices, "begun": begun}
    if not begun:
        fields: dict[str, Any] = {"choice": (Literal[tuple(choices)], ...)}
        shape = create_model("Choice", __base__=Reply, **fields)
        return str(dict(await ask_step(gateway, template, shape, variables))["choice"])
    blocks: dict[str, Any] = render_blocks(template, **variables)
    grammar = f"root ::= {one_of(f' {choice}' for choice in choices)}"
    call = await gateway.ask(Request(purpose=template.stem, grammar=grammar, **blocks))
    if (choice := call.reply.strip()) not in choices:
        raise Unmeasurable(f"The model gave no usable {template.stem}.")
    return choice


def _portable(schema: Any) -> Any:
    """Without `maxLength` and `const`, which some strict endpoints reject."""
    if not isinstance(schema, dict):
        return schema
    if "const" in schema:
        return {"type": "string", "enum": [schema["const"]]}
    return {key: _portable(value) for key, value in schema.items() if key != "maxLength"}
