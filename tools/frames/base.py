"""What every frame offers, and the random draw that all but the model's lists share."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from armchair.memory.records import (
    POPULATION_ID,
    Entity,
    Population,
    Sampling,
    Unmeasurable,
    stable_id,
)

from .parts import part_at


class Sample(NamedTuple):
    sampling: Sampling  # the statement of how they were drawn
    entities: list[Entity]


class Frame(Protocol):
    async def draw(self, population: Population, count: int, seed: int) -> Sample:
        """Up to `count` members. Raises Unmeasurable for a class that it does not list."""


class Member(NamedTuple):
    name: str
    context: str = ""
    item: str = ""


def require_first(population: Population, frame: str) -> None:
    """For a list of one class, which is taken to be the class that the question is about."""
    if population.id != POPULATION_ID:
        raise Unmeasurable(f"{frame} does not list {population.name}.")


def draw_at_random(
    members: Sequence[Member], frame: str, population: Population, count: int, seed: int
) -> Sample:
    """In the order of a hash, so that a list which gains a member gives nearly the same sample."""
    drawn = sorted(members, key=lambda member: stable_id(seed, *member))[:count]
    entities = [
        Entity(
            id=stable_id(population.id, *member),
            population_id=population.id,
            part=part_at(position, seed, population.id),
            **member._asdict(),
        )
        for position, member in enumerate(drawn)
    ]
    sampling = Sampling(
        id=Sampling.id_for(population.id, None),
        population_id=population.id,
        group_id=None,
        description=population.name,
        named=len(entities),
        frame=frame,
        frame_size=len(members),
        exhausted=len(entities) == len(members),
    )
    return Sample(sampling, entities)


def describe_frame(sampling: Sampling) -> str:
    """Empty for a sample that was not drawn from a list."""
    if not sampling.frame:
        return ""
    how = "All" if sampling.exhausted else f"A random {sampling.named:,} of the"
    floor = f", and pages on at least {sampling.floor} Wikimedia sites" * bool(sampling.floor)
    copies = f" Files that are copies or drafts of others were left out: {sampling.repeats:,}."
    drawn = f"{how} {sampling.frame_size:,} {sampling.description} in {sampling.frame}{floor}."
    return drawn + copies * bool(sampling.repeats)


def describe_naming(sampling: Sampling) -> str:
    """For a sample that a model named."""
    kept = sampling.named - sampling.repeats - len(sampling.rejected)
    said = f"The model named {kept:,} {sampling.description}"
    if sampling.exhausted and not sampling.group_id:
        said += ", which are all that it could"
    if sampling.class_size:
        said += f". It reckons that there are about {sampling.class_size:,} in all"
    return (
        f"{said}. Left out: {sampling.repeats:,} repeats or aliases, and "
        f"{len(sampling.rejected):,} that it did not recognise as such."
    )
