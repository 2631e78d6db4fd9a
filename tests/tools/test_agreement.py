"""Agreement between a reader and a person, and the share that it corrects."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

from armchair.tools.stats.agreement import kappa, precision_and_recall


@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 2), min_size=2, max_size=40))
def test_kappa_is_cohens_and_lies_in_its_interval(pairs):
    first, second = zip(*pairs, strict=True)
    if len({*first, *second}) == 1:
        assert kappa(first, second) is None
        return
    value, low, high = kappa(first, second)
    assert value == pytest.approx(cohen_kappa_score(first, second))
    assert low <= value <= high and low < high


def test_precision_and_recall_need_a_yes():
    said, true = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0]
    expected = precision_score(true, said), recall_score(true, said)
    assert precision_and_recall(said, true) == pytest.approx(expected)
    assert precision_and_recall([0, 0], [1, 0]) == (None, 0)


@pytest.mark.parametrize(("share", "error"), [(0.4, 0.1), (0.1, 0.04)])
def test_kappas_interval_covers_it_at_fifty_labels(share, error):
    rng, repeats = np.random.default_rng(0), 300
    said_share = share * (1 - error) + (1 - share) * error
    chance = share * said_share + (1 - share) * (1 - said_share)
    truth, covered = (1 - error - chance) / (1 - chance), 0
    for _ in range(repeats):
        true = rng.random(50) < share
        _, low, high = kappa(list(true ^ (rng.random(50) < error)), list(true)) or (0, -1, 1)
        covered += low <= truth <= high
    assert covered / repeats > 0.95 - 3 * (0.95 * 0.05 / repeats) ** 0.5
