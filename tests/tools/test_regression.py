import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.tools.stats.regression import ROWS_PER_TERM, Term, alone, restates, tamed, together


def number(values):
    return Term(pd.Series(values, dtype=float).dropna(), "number")


def yes_no(values):
    return Term(pd.Series(values, dtype=float).dropna(), "binary")


@given(st.integers(0, 1000))
def test_alone_a_yes_or_no_gives_the_difference_of_means(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.permutation([True] * 12 + [False] * 28), rng.normal(size=40)
    found = alone(number(y), yes_no(x))
    assert found.difference == pytest.approx(y[x].mean() - y[~x].mean())
    assert found.sizes == (12, 28)


def test_chances_that_hardly_differ_do_not_inflate_a_difference():
    x = np.repeat([0.45, 0.55], 20)
    assert alone(number(x > 0.5), yes_no(x)).difference == pytest.approx(1)


@pytest.mark.parametrize("share_of_yes", [0.1, 0.5])
def test_intervals_cover_the_truth(share_of_yes):
    rng, covered, repeats = np.random.default_rng(0), [], 150
    for _ in range(repeats):
        x = np.arange(100) < 100 * share_of_yes
        other = rng.normal(size=100) + x
        y = 2 * x + (other > 0.5) + rng.normal(size=100) * (1 + x)
        low, high = together(number(y), {}, {"x": yes_no(x), "o": yes_no(other > 0.5)})[
            "x"
        ].interval
        covered.append(low < 2 < high)
    assert np.mean(covered) > 0.95 - 2.5 * (0.95 * 0.05 / repeats) ** 0.5


def test_a_small_group_with_one_value_is_not_taken_as_certain():
    x = np.arange(100) < 5
    y = ~x & (np.arange(100) % 4 == 0)
    assert alone(yes_no(y), yes_no(x)).interval[1] > 0


def test_terms_join_in_their_order_while_there_is_room_and_they_add_something():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(12, 30))
    sparse = np.where(np.arange(30) < 12, columns[1], np.nan)
    terms = {"first": number(columns[0]), "copy": number(2 * columns[0]), "gaps": number(sparse)}
    terms |= {"same": yes_no(np.ones(30))} | {f"x{n}": number(columns[n]) for n in range(2, 12)}
    found = together(number(rng.normal(size=30)), {"own": number(columns[1])}, terms)
    assert list(found) == ["own", "first", "x2", "x3", "x4", "x5"]
    assert len(found) == 30 / ROWS_PER_TERM
    assert together(number(columns[0]), {"gaps": number(sparse)}, terms) == {}


def test_one_wild_outcome_moves_a_difference_little():
    rng, x = np.random.default_rng(0), np.arange(80) % 2
    y = rng.normal(size=80) + x
    wild, pulled_in = tamed(number([1e9, *y[1:]]))
    assert pulled_in == 1
    assert alone(wild, yes_no(x)).difference == pytest.approx(1, abs=0.4)


def test_a_control_that_is_the_outcome_is_known():
    y, other = np.random.default_rng(0).normal(size=(2, 50))
    assert restates(number(y), number(np.exp(y))) and not restates(number(y), number(y + other))
