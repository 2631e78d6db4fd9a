"""Each kind of finding's own statistics, behind the steps that all kinds share."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from armchair.memory.records import Association, EntityType, Registration
from armchair.tools.stats.association import Column, Levels, explore
from armchair.tools.stats.debias import Debiased, check_weights, debias
from armchair.tools.stats.entity_types import explore_types, links, recurrence
from armchair.tools.stats.shares import debias_share, explore_share, share
from armchair.tools.stats.weakest import weakest

from .samples import Sample


def explore_sample(sample: Sample) -> Association:
    design = sample.design
    if design.kind == "share":
        return explore_share(sample.frame().y, design.threshold, design.direction, design.level)
    if design.kind == "types":
        return explore_types(_columns(sample, sample.complete())[0], partial(_recurrence, sample))
    return explore(sample.frame(), design.direction, partial(_correlation, sample))


def retest(sample: Sample, fixed: Association | Registration) -> Association:
    """With the direction, levels and types that are already chosen."""
    design = sample.design
    assert fixed.direction != 0
    if design.kind == "share":
        return share(sample.frame().y, design.threshold, fixed.direction, fixed.levels[1])
    if design.kind == "types":
        return _recurrence(sample, fixed.types)
    return _correlation(sample, fixed.direction, fixed.levels)


def _correlation(sample: Sample, direction: Literal[-1, 1], levels: Levels) -> Association:
    return _in_every_way([way.associate(direction, levels) for way in sample.ways()])


def _recurrence(sample: Sample, types: Sequence[EntityType]) -> Association:
    ids = sample.complete()
    return _in_every_way([recurrence(types, *_columns(way, ids)) for way in sample.ways()])


def _in_every_way(results: list[Association]) -> Association:
    if len(results) == 1:
        return results[0]
    place, interval, p = weakest(results)
    return results[place].but(interval=interval, p=p, ways=[each.effect for each in results])


def chances_of_a_check(sample: Sample, ids: Sequence[str], result: Association) -> list[float]:
    """Each entity's share of the probability. Only in a correlation do some have more leverage."""
    if not sample.design.is_correlation:
        return [1 / len(ids)] * len(ids)
    return list(check_weights(sample.frame(ids), result.levels).tolist())


def debias_share_or_types(
    estimates: Sample,
    frame: Sequence[str],
    truth: Sample,
    rows: Sequence[int],
    result: Association,
    *,
    borrow: bool,
) -> Debiased:
    """`truth` holds these `rows` of the `frame`, which all had the same chance."""
    design, ids = estimates.design, [frame[row] for row in rows]
    if design.kind == "share":
        believed, true = (
            each.y.numbers(result.levels[1]) for each in (estimates.frame(frame), truth.frame(ids))
        )
        return debias_share(believed, true, rows, design.threshold, result.direction, borrow=borrow)
    each_link = [
        debias(believed, true, rows, np.ones(len(rows)).tolist(), 1, borrow=borrow)
        for believed, true in zip(
            links(result.types, *_columns(estimates, frame)),
            links(result.types, *_columns(truth, ids)),
            strict=True,
        )
    ]
    return max(each_link, key=lambda link: link.p)


def _columns(sample: Sample, ids: Sequence[str]) -> tuple[dict[str, Column], list[Column]]:
    """The traits, and the covariates."""
    design = sample.design
    traits = {id: sample.column(id, ids) for id in design.trait_ids}
    return traits, [sample.column(id, ids) for id in design.covariate_ids]
