"""Types of entity: three marked traits that come together.

Any clustering finds clusters, and one correlated pair of columns beats a shuffle of them all. So
the null here is that in some type, some trait is unrelated to having the other two. Each such link
is tested, and the weakest stands for the finding. It does not show a gap between the types.
"""

from collections.abc import Callable, Mapping, Sequence
from statistics import median_low

import numpy as np

from armchair.memory.records import Association, EntityType, Trait, Unmeasurable

from .association import FEWEST_IN_GROUP, Column, Frame, associate, require_rows

Columns = Mapping[str, Column]  # by property, with the same rows

_MOST_TYPES = 3
_SMALLEST = 0.12  # of the entities
_MOST_OVERLAP = 0.2  # of a further type's members, with the types before it
_CLEAR = 2.5  # the z of a further type's weakest link: it must not sink the first


def traits_of(property_id: str, column: Column) -> list[Trait]:
    """A quantity is cut at its median, or just below if none is above that."""
    known = [value for value in column.values if value is not None]
    if column.kind == "category" or not known:
        levels = sorted(map(str, set(known)))
        return [Trait(property_id=property_id, level=level) for level in levels]
    top = max(known)
    below_the_top = max((value for value in known if value != top), default=top)
    split = 0.5 if column.two_valued else float(min(median_low(known), below_the_top))
    return [Trait(property_id=property_id, split=split, above=side) for side in (True, False)]


def find_types(traits: Sequence[Trait], has: np.ndarray) -> list[tuple[list[Trait], float]]:
    """The clearest first, each with the z of its weakest link. `has` has a line for each trait."""
    n, owners = has.shape[1], np.array([trait.property_id for trait in traits])
    marks = has.astype(float)
    both = marks[:, None] * marks
    count, pairs, singles = both @ marks.T, both.sum(axis=2)[..., None], marks.sum(axis=1)
    spread = pairs * (n - pairs) * singles * (n - singles)
    z = (n * count - pairs * singles) / np.sqrt(np.maximum(spread, 1) / n)
    weakest = np.minimum(z, np.minimum(z.transpose(1, 2, 0), z.transpose(2, 0, 1)))
    after = owners[:, None] < owners  # so three columns, and in one order only
    usable = after[..., None] & after & (count >= max(_SMALLEST * n, FEWEST_IN_GROUP))
    found: list[tuple[list[Trait], float]] = []
    while len(found) < _MOST_TYPES and usable.any():
        best = np.unravel_index(np.argmax(np.where(usable, weakest, -np.inf)), usable.shape)
        if found and weakest[best] < _CLEAR:
            break
        found.append(([traits[int(each)] for each in best], float(weakest[best])))
        usable &= (both * has[list(best)].all(axis=0)) @ marks.T <= _MOST_OVERLAP * count
    return found


def explore_types(
    columns: Columns, test: Callable[[list[EntityType]], Association] | None = None
) -> Association:
    """p is multiplied by the number of traits, each of which could have been the weakest link."""
    require_rows(next(iter(columns.values())))
    traits = [trait for id, column in columns.items() for trait in traits_of(id, column)]
    found = find_types(traits, having(traits, columns))
    if not found:
        raise Unmeasurable("No three of these traits are shared by enough entities.")
    types = [EntityType(traits=own) for own, _ in found]
    result = test(types) if test else recurrence(types, columns)
    return result.but(p=min(result.p * len(traits), 1.0))


def recurrence(
    types: Sequence[EntityType], columns: Columns, covariates: Sequence[Column] = ()
) -> Association:
    """The weakest link, with how many entities are of each type."""
    results = [_link(frame) for frame in links(types, columns, covariates)]
    marks = [having(each.traits, columns) for each in types]
    counted = [
        each.but(members=int(has.all(axis=0).sum()), expected=float(has.mean(axis=1).prod()))
        for each, has in zip(types, marks, strict=True)
    ]
    weakest = min(results, key=lambda result: result.effect)
    return weakest.but(
        method=f"weakest link of a type, by {weakest.method}",
        p=max(result.p for result in results),
        contrast=None,
        types=counted,
    )


def links(
    types: Sequence[EntityType], columns: Columns, covariates: Sequence[Column] = ()
) -> list[Frame]:
    """For each trait of each type: having the type's other traits, against having this one."""
    frames = []
    for each in types:
        has = having(each.traits, columns)
        for place, trait in enumerate(each.traits):
            rest = np.delete(has, place, axis=0).all(axis=0)
            x = Column("a type's other traits", "binary", rest.astype(float).tolist())
            y = Column(columns[trait.property_id].name, "binary", has[place].astype(float).tolist())
            frames.append(Frame(x, y, covariates))
    return frames


def having(traits: Sequence[Trait], columns: Columns) -> np.ndarray:
    """A line for each trait. An entity with no value has neither side of it."""
    values = (columns[trait.property_id].values for trait in traits)
    return np.array(
        [[v is not None and t.holds(v) for v in own] for t, own in zip(traits, values, strict=True)]
    )


def _link(frame: Frame) -> Association:
    """If hardly any entity has the other traits, the type did not recur."""
    require_rows(frame.x)
    try:
        return associate(frame, 1)
    except Unmeasurable:
        blank = {"effect": 0, "interval": (-1, 1), "p": 1, "contrast": None}
        return Association(method="phi correlation", n=len(frame), direction=1, **blank)
