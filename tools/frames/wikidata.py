"""A random sample of one of Wikidata's classes."""

from armchair.memory.records import Population, Unmeasurable

from ..wikimedia.classes import Membership, find_class, members
from ..wikimedia.client import TooSlow, Wikimedia
from .base import Member, Sample, draw_at_random, require_first

NAME = "wikidata"
MOST_LISTED = 20_000
_FLOORS = (0, 5, 10, 20, 40, 80, 160)


class WikidataFrame:
    """The query service has no fair sampling, so the whole class is listed and drawn from here."""

    def __init__(self, client: Wikimedia, item: str = "") -> None:
        self._client = client
        self._item = item

    async def draw(self, population: Population, count: int, seed: int) -> Sample:
        if self._item:
            require_first(population, f"Wikidata's {self._item}")
        membership = await find_class(self._client, population, self._item)
        if membership is None:
            raise Unmeasurable(
                f"Wikidata lists no members of {self._item or repr(population.singular)}. Find the "
                "class at wikidata.org and give its id, as in --sample-from wikidata:Q7191."
            )
        floor, titles = await self._listing(membership, population)
        frame = (
            f"Wikidata ({membership.relation}: {membership.label}, {membership.item}) that have an "
            "English Wikipedia article"
        )
        listed = [Member(title, item=item) for item, title in titles.items()]
        sampling, entities = draw_at_random(listed, frame, population, count, seed)
        whole_class = 0 if floor else len(listed)
        return Sample(sampling.but(floor=floor, class_size=whole_class), entities)

    async def _listing(
        self, membership: Membership, population: Population
    ) -> tuple[int, dict[str, str]]:
        """At the lowest floor where the class is neither too large nor too slow to list."""
        for floor in _FLOORS:
            try:
                titles = await members(
                    self._client, membership, population.realm, floor, MOST_LISTED
                )
            except TooSlow:
                if floor == _FLOORS[-1]:
                    raise
                continue
            if len(titles) < MOST_LISTED:
                return floor, titles
        raise Unmeasurable(f"Wikidata has too many {population.name} to list. Name fewer.")
