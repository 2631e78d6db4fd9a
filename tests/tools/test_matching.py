import pycountry
import pytest

from armchair.tools.text.matching import NameIndex, may_be_one_person, same_name
from armchair.tools.text.names import tidy, without_footnotes


@pytest.mark.parametrize(
    "pair",
    [
        "South Korea|Korea, Rep.",
        "North Korea|Korea, Dem. People's Rep.",
        "DR Congo|Congo, Dem. Rep.",
        "Republic of the Congo|Congo (Brazzaville)",
        "U.S.A.|United States",
        "Côte d\u2019Ivoire|Ivory Coast",
        "The Gambia|Gambia, The",
        "Laos|Lao PDR",
        "Turkey|Turkiye",
        "St. Kitts & Nevis|Saint Kitts and Nevis",
        "Hong Kong|Hong Kong SAR, China",
        "Georgia|Georgia (country)",
        "Albania|Albania[a]",
        "Marie Curie|Curie, Marie",
        "Lech Wałęsa|LECH WALESA",
        "J. R. R. Tolkien|JRR Tolkien",
        "Red panda|red pandas",
        "Mercury|Mercury (planet)",
    ],
)
def test_another_spelling_matches(pair):
    first, second = pair.split("|")
    assert same_name(first, second)
    assert same_name(second, first)


@pytest.mark.parametrize(
    "pair",
    [
        "Niger|Nigeria",
        "Congo, Rep.|Congo, Dem. Rep.",
        "Congo|Congo (Kinshasa)",
        "Korea|South Korea",
        "Korea (Republic of)|Korea (Democratic People's Republic of)",
        "Guinea|Guinea-Bissau",
        "Sudan|South Sudan",
        "China|China (Taiwan)",
        "China|Republic of China",
        "Dominica|Dominican Republic",
        "Ireland|Northern Ireland",
        "Portland (Maine)|Portland (Oregon)",
        "Charleston (South Carolina)|Charleston (North Carolina)",
        "John Adams|John Adam",
        "C|C++",
        "Model 1.5|Model 15",
        "कमल|कमला",
    ],
)
def test_a_near_miss_never_matches(pair):
    first, second = pair.split("|")
    assert not same_name(first, second)
    assert not same_name(second, first)


def test_every_country_finds_itself_and_no_other():
    countries = list(pycountry.countries)
    index = NameIndex(each.name for each in countries)
    found = [index.find(getattr(each, "official_name", each.name)) for each in countries]
    assert found == list(range(len(countries)))


def test_a_name_that_could_be_two_is_neither():
    index = NameIndex(["Portland (Maine)", "Portland (Oregon)"])
    assert (index.find("Portland"), index.find("portland (oregon)")) == (None, 1)


@pytest.mark.parametrize(
    "mark",
    ["[3]", " [a]", "[note 2][b]", "*", " **", "†", "¹", "¹²", "ᵃ", " (1)", " 2/", "[^1]", "^a"],
)
def test_a_footnote_mark_is_no_part_of_a_name_or_number(mark):
    assert [without_footnotes(text + mark) for text in ("Chad", "67.4")] == ["Chad", "67.4"]


def test_direction_marks_go_and_real_names_stay():
    assert tidy("Ann\u202e Lee\u2067\u200f") == "Ann Lee"
    for name in ("علی\u200cزند", "דָּוִד", "نجيب محفوظ", "Sagittarius A*"):
        assert len(without_footnotes(tidy(name))) == len(name)


def test_initials_may_stand_for_names_that_do_not_contradict_them():
    assert may_be_one_person("Hendrik A. Lorentz", "Hendrik Lorentz")
    assert may_be_one_person("J.J. Thomson", "Joseph John Thomson")
    assert not may_be_one_person("George E. Smith", "George P. Smith")
    assert not may_be_one_person("Marie Curie", "Pierre Curie")
