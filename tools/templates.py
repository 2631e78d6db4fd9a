"""Prompts are Jinja files. A variable that is missing is an error, never a blank."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jinja2


def render(path: Path, **variables: Any) -> str:
    return _environment(path.parent).get_template(path.name).render(**variables).strip()


def render_blocks(path: Path, **variables: Any) -> dict[str, str]:
    """Each `{% block %}` of a template that holds several turns of a chat."""
    template = _environment(path.parent).get_template(path.name)
    return {
        name: "".join(block(template.new_context(variables))).strip()
        for name, block in template.blocks.items()
    }


def plain_number(number: float) -> str:
    return f"{number:.12g}"


@cache
def _environment(folder: Path) -> "jinja2.Environment":
    import jinja2  # which `status` does without

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    environment.filters["number"] = plain_number
    return environment
