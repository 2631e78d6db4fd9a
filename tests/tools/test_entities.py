import pytest
from hypothesis import given
from hypothesis import strategies as st

from armchair.tools.frames.parts import part_at
from armchair.tools.text.names import may_be_aliases, spelling


@pytest.mark.parametrize(
    "names",
    [
        ("H. P. Lovecraft", "HP Lovecraft"),
        ("Émile Zola", "emile zola"),
        ("The Gambia", "Gambia (country)"),
        ("Lions", "Lion"),
    ],
)
def test_spellings_of_one_name_are_equal(names):
    assert spelling(names[0]) == spelling(names[1])


def test_only_names_that_may_be_aliases_are_asked_about():
    assert may_be_aliases("Edgar Poe", "Edgar Allan Poe")
    assert may_be_aliases("H. P. Lovecraft", "Howard Phillips Lovecraft")
    assert may_be_aliases("Fyodor Dostoevsky", "Fyodor Dostoyevsky")
    assert not may_be_aliases("Red fox", "Arctic fox")


@given(st.integers(0, 10**6))
def test_a_hundred_entities_split_forty_to_sixty(seed):
    assert [part_at(i, seed, "p").startswith("e") for i in range(100)].count(True) == 40
