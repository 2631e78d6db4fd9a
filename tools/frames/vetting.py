"""Which of the names that a model gave are real members of the class, each once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from armchair.memory.records import Population, Property

from ..cells.asker import Asker
from ..cells.gates import RECOGNISED, unrecognised
from ..tasks import map_limited
from ..templates import render_blocks
from ..text.names import may_be_aliases, spelling, words
from .listing import PROMPTS, ask_json_list, ask_list

_YES_OR_NO = Property.define(name="answer", kind="binary", question="")
# The chance of yes to pass. A small model doubts that the Hittite Empire is "Hittite".
_LEAST_WHEN_BEGUN = {"slice": 0.5, "member": 0.55, "alias": 0.1}
_RECOGNISED_IN_A_SMALL_CLASS = 0.2  # where it seldom invents a name, and doubts many real ones
_MOST_COMPARED = 3
_COMMON = 3  # names in a sample with a word, such as "Dynasty", for it to tell none apart
_ROOT = 5  # letters
_NAMES_IN_A_CALL = 25
_TOKENS_OF_AN_ALIAS = 3  # enough to find it among the others


@dataclass
class Vetter:
    population: Population
    asker: Asker
    group: Property | None
    is_small: bool = False  # the class, so that the model can list it nearly whole
    _other_names: dict[str, str] = field(default_factory=dict)  # how each begins, as spelt

    async def slices(self, offered: list[str]) -> list[str]:
        return await self._passing("slice", offered)

    async def members(self, names: list[str]) -> list[str]:
        kept, width = names, self.asker.gateway.concurrency
        if self.group:  # first, as most that fail do so here
            ask = partial(self.asker.read, prop=self.group, template=None, purpose="check")
            answers = await map_limited(partial(ask, hint=""), kept, width)
            kept = [name for name, answer in zip(kept, answers, strict=True) if answer.value]
        if self.asker.gateway.abilities.recognises_names:
            least = _RECOGNISED_IN_A_SMALL_CLASS if self.is_small else RECOGNISED
            doubts = await map_limited(partial(unrecognised, self.asker, least=least), kept, width)
            kept = [name for name, doubt in zip(kept, doubts, strict=True) if not doubt]
        return await self._passing("member", kept)

    async def without_aliases(self, names: list[str], earlier: Sequence[str]) -> list[str]:
        """Of one entity's names, the first is kept."""
        if not names:
            return []
        unasked = [name for name in (*earlier, *names) if name not in self._other_names]
        await self._find_other_names(unasked)
        counts = Counter(word for name in (*earlier, *names) for word in set(words(name)))
        common = {word for word, count in counts.items() if count >= _COMMON}
        pairs = [
            (other, name)
            for place, name in enumerate(names)
            for other in self._suspects(name, [*earlier, *names[:place]], common)
        ]
        same = await self._passing("alias", [" / ".join(pair) for pair in pairs])
        aliases: set[str] = set()
        for other, name in pairs:
            if f"{other} / {name}" in same and other not in aliases:
                aliases.add(name)
        return [name for name in names if name not in aliases]

    def _suspects(self, name: str, others: list[str], common: set[str]) -> list[str]:
        """Octavian looks nothing like Augustus, so each one's other name is compared too."""
        others = [other for other in others if not _numbered_apart(name, other)]
        linked = [o for o in others if self._is_also(name, o) or self._is_also(o, name)]
        alike = [other for other in others if may_be_aliases(name, other)]
        own = _roots(name, common)
        akin = [other for other in others if own and own == _roots(other, common)]
        return list(dict.fromkeys(linked + alike + akin))[:_MOST_COMPARED]

    def _is_also(self, name: str, other: str) -> bool:
        start = self._other_names[name]
        return bool(start) and (
            spelling(other).startswith(start) or start == self._other_names[other]
        )

    async def _find_other_names(self, names: list[str]) -> None:
        """An endpoint is asked about many at once, since each of its calls is paid for."""
        size = 1 if self.is_begun else _NAMES_IN_A_CALL
        batches = [names[start : start + size] for start in range(0, len(names), size)]
        replies = await map_limited(self._ask_other_names, batches, self.asker.gateway.concurrency)
        found = {name: other for reply in replies for name, other in reply.items()}
        for name in names:
            start = spelling(found.get(name, ""))
            self._other_names[name] = "" if spelling(name).startswith(start) else start

    async def _ask_other_names(self, names: list[str]) -> dict[str, str]:
        gateway = self.asker.gateway
        if self.is_begun:
            said = await ask_list(gateway, "alias", 1, _TOKENS_OF_AN_ALIAS, name=names[0])
            return dict(zip(names, said, strict=False))
        told = {"names": names, "begun": False}
        pairs = await ask_json_list(gateway, "alias", told, max_tokens=20 * _NAMES_IN_A_CALL)
        return {name: other for name, _, other in (pair.partition(" = ") for pair in pairs)}

    async def _passing(self, check: str, names: list[str]) -> list[str]:
        chances = await self._chances(check, names)
        least = _LEAST_WHEN_BEGUN[check] if self.is_begun else 0.5
        return [name for name, chance in zip(names, chances, strict=True) if (chance or 0) > least]

    async def _chances(self, check: str, names: list[str]) -> list[float | None]:
        if not self.is_begun:
            blocks = render_blocks(PROMPTS / "checks.jinja", population=self.population)
            return await self.asker.chances(names, blocks[check], blocks[f"{check}_key"])
        ask = partial(
            self.asker.read,
            prop=_YES_OR_NO,
            template=PROMPTS / "embedded_checks.jinja",
            purpose="check",
            check=check,
            population=self.population,
        )
        readings = await map_limited(ask, names, self.asker.gateway.concurrency)
        return [float(each.measurement or 0) for each in readings]

    @property
    def is_begun(self) -> bool:
        return self.asker.gateway.capabilities.begun_replies


def _roots(name: str, common: set[str]) -> set[str]:
    """The same for Carthage and the Carthaginian Empire."""
    return {word[:_ROOT] for word in words(name) if word not in common}


def _numbered_apart(first: str, second: str) -> bool:
    """A small model takes Gordian I for Gordian III."""
    own, other = (re.findall(r"\b(?:[IVX]+|\d+)\b(?!\.)", name) for name in (first, second))
    return bool(own and other and own != other)
