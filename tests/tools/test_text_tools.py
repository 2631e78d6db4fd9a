"""Counting phrases, allowing for clusters, and the entailment model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from armchair.tools.progress import Reporter
from armchair.tools.stats.association import Column, Frame, associate
from armchair.tools.stats.mining import Pursuit
from armchair.tools.text.entailment import Entailment
from armchair.tools.text.phrases import having, phrases_in, sought, spelled


@pytest.mark.parametrize(
    ("phrase", "sentences", "found"),
    [
        ("thank you", ["THANK  you!"], True),
        ("thank", ["Thanks."], False),
        ("don't", ["I don\N{RIGHT SINGLE QUOTATION MARK}t."], True),
        ("^so", ["Well.", "So what?"], True),
        ("^so", ["It is ^so good."], False),
        ("good we", ["It was good", "We left"], False),
        ("?", ["好吗\N{FULLWIDTH QUESTION MARK}"], True),
        ("很好", ["菜很好吃。"], True),
        ("अच्छा", ["खाना अच्छा था"], True),
    ],
)
def test_a_phrase_is_counted_by_whole_words(phrase, sentences, found):
    assert (sought(phrase) in spelled(sentences)) == found


@given(st.lists(st.text(max_size=40), max_size=4))
def test_each_phrase_that_is_mined_from_a_text_is_then_counted_in_it(sentences):
    text = spelled(sentences)
    for forms in (phrase.split("|") for phrase in phrases_in(text)):
        assert any(sought(form) in text for form in forms) and having(forms)


def test_phrases_are_worded_as_they_are_counted():
    assert having(["thanks", "i agree"]) == "say \u2018thanks\u2019 or \u2018I agree\u2019"
    assert having(["^ so"]) == "start a sentence with \u2018so\u2019"
    assert having(["?"]) == "have a question mark"


def p_of(x, y, clusters):
    frame = Frame(Column("x", "binary", x), Column("y", "number", y), clusters=clusters)
    return associate(frame, 1).p


@pytest.mark.parametrize("share", [0.5, 0.12])
def test_clusters_of_uneven_size_give_no_more_than_the_stated_false_findings(share):
    rng, plain, allowing = np.random.default_rng(0), [], []
    for _ in range(400):
        of = np.repeat(np.arange(40), rng.geometric(0.12, 40) + 1)
        x = (rng.permutation(40) < share * 40)[of].astype(float)
        y = rng.normal(size=40)[of] + rng.normal(size=len(of))
        plain.append(p_of(x, y, ()))
        allowing.append(p_of(x, y, list(map(str, of))))
    assert np.mean(np.array(plain) < 0.05) > 0.15
    assert 0 < np.mean(np.array(allowing) < 0.05) < 0.07


def test_pairs_are_compared_within_themselves():
    rng, pairs, ps = np.random.default_rng(0), np.repeat(np.arange(300), 2), {0: [], 0.1: []}
    for effect in ps:
        for _ in range(200):
            x = ((rng.random(300) < 0.4)[pairs] ^ (rng.random(600) < 0.1)).astype(float)
            first = rng.random(300) < 0.5 + effect * (x[::2] - x[1::2])
            y = np.column_stack([first, ~first]).ravel().astype(float)
            ps[effect].append((p_of(x, y, ()), p_of(x, y, list(map(str, pairs)))))
    null, real = ((np.array(each) < 0.05).mean(axis=0) for each in ps.values())
    assert null[1] < 0.08 and real[1] > real[0] + 0.25


def test_the_pursuit_joins_like_features_and_passes_over_a_copy():
    rng = np.random.default_rng(0)
    features = (rng.random((600, 30)) < 0.15).astype(float)
    features[:, 3] = features[:, 2]
    outcome = 2 * features[:, :2].max(axis=1) - features[:, 2] + rng.normal(size=600) / 2
    pursuit, picks = Pursuit(outcome[:, None], range(600)), []
    for _ in range(3):
        alike = lambda seed, others: others[(others < 2) & (seed < 2)]  # noqa: E731
        picks.append(pursuit.best(sparse.csc_array(features), np.ones(30), alike))
        pursuit.allow_for(picks[-1].values)
    assert [(set(pick.features), pick.sign) for pick in picks[:2]] == [({0, 1}, 1), ({2}, -1)]
    assert picks[2].features != (3,) and picks[2].score < 12


def test_clusters_cost_a_common_feature_nothing_if_it_is_spread_evenly_over_them():
    rng, of = np.random.default_rng(0), np.repeat(np.arange(150), 6)
    outcome = rng.normal(size=150)[of]
    feature = (rng.random(900) < 0.5 + 0.1 * np.sign(outcome)).astype(float)
    apart, grouped = (Pursuit(outcome[:, None], c).score_of(feature)[0] for c in (range(900), of))
    assert grouped > 0.7 * apart


async def test_the_entailment_model_reads_negation_and_long_texts():
    entailment = Entailment(Reporter())
    padding = "We came on Monday by train. " * 25
    for text, follows in [
        ("The soup was delicious.", True),
        ("The soup was not delicious.", False),
        (f"The soup was delicious. {padding}", True),
        (f"{padding} [SEP] The food was good.".replace("food was good", "bus was late"), False),
    ]:
        assert (await entailment.log_odds(text, "The food was good.") > 0) == follows
