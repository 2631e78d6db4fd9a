import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from armchair.memory.records import Property, Unmeasurable
from armchair.tools.stats import association
from armchair.tools.stats.accuracy import measure_accuracy
from armchair.tools.stats.association import Column, Frame
from armchair.tools.stats.discovery import benjamini_hochberg
from armchair.tools.stats.errors import calibration_error, error_correlation, shared_error

REPEATS = 300


def associate(x, y, direction):
    return association.associate(Frame(x, y), direction)


def explore(x, y, direction):
    return association.explore(Frame(x, y), direction)


def slack(rate, repeats=REPEATS):
    return 3 * math.sqrt(rate * (1 - rate) / repeats)


def column(kind, latent):
    values = {
        "number": np.exp(latent),
        "ordinal": np.digitize(latent, [-1, -0.3, 0.3, 1]),
        "binary": (latent > 0.3).astype(float),
        "category": np.array(["a", "b", "c"])[np.digitize(latent, [-0.4, 0.4])],
    }[kind]
    return Column(kind, kind, values.tolist())


@pytest.mark.parametrize(
    ("kinds", "repeats"),
    [
        (("number", "number"), REPEATS),
        (("binary", "ordinal"), REPEATS),
        (("category", "number"), REPEATS),
        (("binary", "binary"), 60),
    ],
)
def test_unrelated_columns_pass_no_more_often_than_the_level(kinds, repeats):
    rng = np.random.default_rng(1)
    p = [
        explore(*(column(kind, rng.normal(size=60)) for kind in kinds), 0).p for _ in range(repeats)
    ]
    assert np.mean(np.array(p) < 0.1) <= 0.1 + slack(0.1, repeats)


def test_intervals_cover_the_true_correlation_and_the_true_shift():
    rng = np.random.default_rng(2)
    covered = []
    for _ in range(REPEATS):
        x, noise = rng.normal(size=(2, 60))
        low, high = associate(
            column("number", x), column("number", 0.6 * x + 0.8 * noise), 1
        ).interval
        shifted = Column("y", "number", noise + 2 * (x > 0.3))
        least, most = associate(column("binary", x), shifted, 1).contrast.interval
        covered.append([low <= 6 / math.pi * math.asin(0.3) <= high, least <= 2 <= most])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=slack(0.95))


def test_one_wild_cell_neither_makes_an_effect_nor_moves_the_units():
    x, y = np.random.default_rng(3).normal(size=(2, 50))
    x[0] = y[0] = 1e9
    result = associate(Column("x", "number", x), Column("y", "number", y), 1)
    assert result.p > 0.05
    assert abs(result.contrast.difference) < 1


@given(st.integers(0, 10_000))
def test_numbers_give_spearman_and_the_two_directions_share_the_probability(seed):
    x, y = (column("number", values) for values in np.random.default_rng(seed).normal(size=(2, 25)))
    up, down = associate(x, y, 1), associate(x, y, -1)
    assert up.effect == pytest.approx(stats.spearmanr(x.values, y.values).statistic)
    assert up.p + down.p == pytest.approx(1)
    assert up.interval[0] <= up.effect <= up.interval[1]


def test_exploration_finds_the_level_that_stands_out():
    labels = ["a", "b", "c"] * 20
    y = np.random.default_rng(4).normal(size=60) - 3 * (np.array(labels) == "b")
    result = explore(Column("x", "category", labels), Column("y", "number", y), 0)
    assert (result.levels, result.direction) == (("b", None), -1)


@pytest.mark.parametrize(
    ("x", "reason"),
    [
        (Column("x", "number", [3.0] * 20), "same value of x"),
        (Column("x", "binary", [1.0] + [0.0] * 19), "1 of 20 are yes"),
        (Column("x", "category", ["a"] * 20), "No level"),
        (Column("x", "number", [1.0, 2.0]), "Only 2 entities"),
    ],
)
def test_a_column_that_cannot_be_tested_gives_a_reason(x, reason):
    with pytest.raises(Unmeasurable, match=reason):
        explore(x, Column("y", "number", list(range(len(x.values)))), 1)


def test_a_perfect_relation_is_finite():
    x = Column("x", "number", list(range(20)))
    result = associate(x, x, 1)
    assert result.interval == pytest.approx((1, 1))
    assert result.p < 1e-9


@given(st.lists(st.floats(0, 1), min_size=1))
def test_adjusted_p_values_match_statsmodels(p):
    assert benjamini_hochberg(p) == pytest.approx(multipletests(p, method="fdr_bh")[1])


def test_an_unknown_counts_as_wrong():
    flag = Property.define(name="f", kind="binary", question="?")
    score = measure_accuracy(flag, [1, None, 0, 0, 1], [1, 1, 1, 0, None])
    assert (score.n, score.answered, score.accuracy, score.baseline) == (4, 0.75, 0.5, 0.75)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    assert calibration_error([0.9] * 10, [True] * 5 + [False] * 5) == pytest.approx(0.4)


@pytest.mark.parametrize("share", [0, 0.6])
def test_shared_error_is_recovered_even_where_the_truths_are_related(share):
    rng = np.random.default_rng(5)
    pairs = []
    for _ in range(200):
        truths = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 25)
        errors = rng.multivariate_normal([0, 0], [[1, share], [share, 1]], 25)
        pairs.append(error_correlation(truths + errors, truths))
    assert shared_error(pairs) == pytest.approx(share, abs=0.12)
