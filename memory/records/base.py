"""What all records share."""

import hashlib
import json
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    table: ClassVar[str]

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def stable_id(*parts: object) -> str:
    """The same parts give the same id, so a step that runs twice writes once."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]
