import pytest

from armchair.tools.text.words import stems


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("are heavier", "How heavy?"),
        ("older", "old"),
        ("wrote", "writes"),
        ("died", "dies"),
        ("populous", "population"),
        ("birth_year", "year of birth"),
    ],
)
def test_forms_of_one_word_share_a_stem(one, other):
    assert stems(one) == stems(other) != set()


@pytest.mark.parametrize(
    ("one", "other"), [("country", "count"), ("police", "politics"), ("commute", "community")]
)
def test_words_that_only_begin_alike_do_not(one, other):
    assert not stems(one) & stems(other)
