"""New features for a leaf: what the planner is shown, and which of its proposals are kept."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from armchair.memory.records import Entity, Node, Property, Trial
from armchair.tools.tasks import map_limited

from ..planners.features import SHOWN, FeaturePlanner, Sides
from .shape import Shape

# How many lists, and how long. The root's features are whole columns, which every split can use.
_LISTS_AT_A_LEAF, LISTS_AT_THE_ROOT = (2, 3), (4, 8)
_PROMISING = 1.0  # a mined feature's score. A leaf has few texts, and validation decides
_BAR = re.compile(r"(?:(?<=than )|(?<=over )|(?<=above )|(?<=exceeding ))\d[\d,.]*")


async def propose_features(
    planner: FeaturePlanner, shape: Shape, leaf: Node, known: Sequence[str]
) -> list[Property]:
    lists, length = _LISTS_AT_A_LEAF if leaf.parent else LISTS_AT_THE_ROOT
    if planner.population.text_column and (miner := planner.bench.miner):
        training, seed = shape.reaching(leaf, "training"), planner.seed(leaf.rounds)
        mined = await miner.mine(shape.target, training, [], length, seed, _PROMISING)
        return [each.prop for each in mined]
    turns = range(leaf.rounds * lists, (leaf.rounds + 1) * lists)
    return await list_features(planner, shape, leaf, known, turns, length)


async def list_features(
    planner: FeaturePlanner,
    shape: Shape,
    leaf: Node,
    known: Sequence[str],
    turns: Sequence[int],
    length: int,
) -> list[Property]:
    """All lists are asked for at once. Each turn shows other entities, and training ones only."""
    training = shape.reaching(leaf, "training")

    async def one_list(turn: int) -> list[Property]:
        sides = _sides(shape, training, turn, random.Random(planner.seed(turn)))
        return await planner.propose(sides, known, turn, length)

    lists = await map_limited(one_list, turns, len(turns))
    new = dict[str, Property]()
    for prop in chain(*lists):
        if prop.question not in known:  # a chance of "over 100 kg" ranks as one of "over 500 kg"
            new.setdefault(
                _BAR.sub("", prop.question) if prop.kind == "binary" else prop.question, prop
            )
    return list(new.values())


async def screen(
    planner: FeaturePlanner, props: Sequence[Property]
) -> tuple[list[Property], list[Trial]]:
    """Those that may be estimated, and the verdicts on the rest."""

    async def restates(prop: Property) -> bool:
        return not prop.phrases and await planner.restates(prop)  # mining has screened those

    verdicts = await map_limited(restates, props, max(len(props), 1))
    refused = [
        Trial(property_id=prop.id, question=prop.question, verdict="restates the target")
        for prop, verdict in zip(props, verdicts, strict=True)
        if verdict
    ]
    return [prop for prop, verdict in zip(props, verdicts, strict=True) if not verdict], refused


def _sides(shape: Shape, training: Sequence[Entity], turn: int, rng: random.Random) -> Sides:
    """The highest against the lowest; or each class in turn, commonest first, against the rest."""
    values = shape.values
    if isinstance(values[training[0].id], str):
        classes = [name for name, n in Counter(shape.targets(training)).most_common() if n > 1]
        chosen = classes[turn % len(classes)] if classes else values[training[0].id]
        groups = {
            str(chosen): [entity for entity in training if values[entity.id] == chosen],
            "": [entity for entity in training if values[entity.id] != chosen],
        }
    else:
        ranked = sorted(training, key=lambda entity: values[entity.id])
        third = max(len(ranked) // 3, 2)
        groups = {"high": ranked[-third:], "low": ranked[:third]}
    return [
        (name, [entity.label for entity in rng.sample(group, min(len(group), SHOWN))])
        for name, group in groups.items()
    ]
