"""Error rates by simulation. Each bound allows three standard errors for its number of repeats."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.memory.records import CheckPlan, Unmeasurable
from armchair.tools.stats.association import Column, Frame, associate
from armchair.tools.stats.debias import check_weights, debias
from armchair.tools.stats.discovery import benjamini_hochberg, power, rows_needed

NO_LEVELS = (None, None)


def frame(values, kind="number"):
    x, y, *others = (Column(f"c{n}", kind, column) for n, column in enumerate(values.T))
    return Frame(x, y, others)


def slack(rate, repeats):
    return 3 * (rate * (1 - rate) / repeats) ** 0.5


def draw(rng, weights, count):
    draws = rng.random(len(weights)) / weights
    order = np.argsort(draws)
    plan = CheckPlan(
        id="", frame=list(map(str, order)), weights=weights[order], draws=draws[order], looks=[]
    )
    return order[:count], np.array(plan.chances(count))


@pytest.mark.parametrize(("r", "kind"), [(0, "number"), (0.4, "number"), (0, "binary")])
def test_corrected_intervals_cover_the_truth_despite_shared_errors(r, kind):
    rng, repeats, covered, fooled = np.random.default_rng(0), 300, 0, 0
    for _ in range(repeats):
        true = rng.multivariate_normal([0, 0], [[1, r], [r, 1]], 120)
        believed = true + 0.8 * rng.normal(size=(120, 1)) + 0.4 * rng.normal(size=(120, 2))
        if kind == "binary":
            true, believed = (true > 0) * 1.0, (believed > 0) * 1.0
        estimates = frame(believed, kind)
        rows, chances = draw(rng, check_weights(estimates, NO_LEVELS), 40)
        result = debias(estimates, frame(true[rows], kind), rows, chances, 1)
        covered += result.interval[0] < 6 / np.pi * np.arcsin(r / 2) < result.interval[1]
        fooled += result.before > 0.18
    assert abs(covered / repeats - 0.95) < slack(0.95, repeats)
    assert fooled / repeats > 0.6


@given(st.integers(0, 1000), st.integers(0, 2))
def test_with_every_row_checked_it_is_the_plain_test_on_the_truth(seed, covariates):
    true, believed = np.random.default_rng(seed).integers(9, size=(2, 30, 2 + covariates))
    result = debias(frame(believed), frame(true), range(30), [1] * 30, 1)
    assert result.effect == pytest.approx(associate(frame(true), 1).effect)
    assert result.interval[0] < result.effect < result.interval[1]


def test_half_the_probability_is_uniform_and_the_weighted_count_is_unbiased():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(100, 2))
    weights = check_weights(frame(values), NO_LEVELS)
    assert weights.sum() == pytest.approx(1)
    assert weights.min() >= 0.5 / 100
    assert weights[np.abs(values).sum(axis=1).argmax()] > 1.1 / 100
    counts = [(1 / draw(rng, weights, 20)[1]).sum() for _ in range(1000)]
    assert abs(np.mean(counts) - 100) < 3 * np.std(counts) / 1000**0.5


def test_too_few_checks_and_perfect_separation_give_a_reason_or_a_number():
    values = np.repeat([[0.0, 0], [1, 1]], 20, axis=0)
    with pytest.raises(Unmeasurable, match="needs 12"):
        debias(frame(values), frame(values[:5]), range(5), [1] * 5, 1)
    rows = list(range(10, 30))
    result = debias(frame(values, "binary"), frame(values[rows], "binary"), rows, [0.5] * 20, 1)
    assert np.isfinite([*result.interval, result.p]).all()


def test_stopping_at_the_first_discovery_keeps_the_error_rate():
    rng, repeats, planned = np.random.default_rng(0), 600, 30

    def ever_discovers(p, counts_the_plan):
        shares = (n / planned if counts_the_plan else 1 for n in range(1, planned + 1))
        return any(min(benjamini_hochberg(p[:n], s)) <= 0.05 for n, s in enumerate(shares, 1))

    runs = rng.random((repeats, planned)).tolist()
    assert np.mean([ever_discovers(p, False) for p in runs]) > 0.12
    assert np.mean([ever_discovers(p, True) for p in runs]) < 0.05 + slack(0.05, repeats)


@given(st.floats(0.25, 0.95), st.integers(30, 300))
def test_the_rows_needed_give_the_power_promised(effect, n):
    assert power(effect, n, rows_needed(effect, n)) == pytest.approx(0.9)
