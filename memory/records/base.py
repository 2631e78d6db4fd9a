"""What all records share."""

import hashlib
import json
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

_ENCODER = json.JSONEncoder(sort_keys=True)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    table: ClassVar[str]

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def stable_id(*parts: object) -> str:
    """The same parts give the same id, so a step that runs twice writes once."""
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()[:20]
