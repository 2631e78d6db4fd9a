"""Which country a name stands for. Whole names only, so that Niger is never Nigeria."""

import re
import unicodedata
from functools import cache, lru_cache

_SHORT_FOR = {
    "rep": "republic",
    "dem": "democratic",
    "dr": "democratic republic",
    "pdr": "peoples democratic republic",
    "dpr": "democratic peoples republic",
    "rb": "bolivarian republic",
    "sar": "special administrative region",
    "fed": "federated",
    "sts": "states",
    "st": "saint",
    "is": "islands",
}
# Everyday names that ISO 3166 lacks. Its codes are left out: BRN is Bahrain at the Olympics.
_ALSO = {
    "AE": "UAE",
    "BA": "Bosnia",
    "BN": "Brunei",
    "CD": "DRC|Congo-Kinshasa",
    "CG": "Congo-Brazzaville",
    "CI": "Ivory Coast",
    "CV": "Cape Verde",
    "FK": "Falkland Islands|Falkland Islands (Islas Malvinas)",
    "FM": "Micronesia|Micronesia (country)",
    "FO": "Faeroe Islands",
    "GB": "UK",
    "HK": "Hong Kong SAR|Hong Kong, China",
    "KP": "DPRK",
    "MF": "Saint Martin",
    "MK": "Macedonia, FYR",
    "MM": "Burma|Myanmar (Burma)",
    "MO": "Macau|Macao SAR|Macao, China",
    "PR": "Puerto Rico (US)",
    "PS": "Palestine|Palestinian Territories|West Bank and Gaza",
    "RU": "Russia",
    "SX": "Sint Maarten",
    "SZ": "Swaziland",
    "TL": "East Timor",
    "TR": "Turkey|Turkey (Turkiye)",
    "TW": "Chinese Taipei|Taiwan, China",
    "US": "US|USA",
    "VA": "Vatican|Vatican City|Holy See|Holy See (Vatican City)",
    "VI": "United States Virgin Islands",
}
EITHER = "either"  # of two countries
_AMBIGUOUS = ("Congo", "Korea", "Virgin Islands")


@lru_cache(maxsize=10_000)
def country(name: str) -> str | None:
    """Its ISO code, or EITHER, or None for a name that is no country's."""
    return _codes().get(_words(name))


def other_names(name: str) -> list[str]:
    """As running text might call the same country."""
    return [each for each in _names().get(country(name) or "", []) if "," not in each]


def countries_in(text: str) -> list[tuple[tuple[int, int], str]]:
    """Each place where one is named, by its longest name, with its code."""
    return [(found.span(), country(found[0]) or "") for found in _any_name().finditer(text)]


@cache
def _any_name() -> re.Pattern[str]:
    names = {name for each in _names().values() for name in each if "," not in name}
    names |= {"Democratic Republic of the Congo", "Democratic Republic of Congo", "DR Congo"}
    names |= {unicodedata.normalize("NFKD", n).encode("ascii", "ignore").decode() for n in names}
    listed = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # Not New Mexico, Northern Ireland or US dollars.
    other = r"(?<!New )(?<!North )(?<!South )(?<!East )(?<!West )(?<!ern )"
    return re.compile(rf"(?<![\w-])(?=[A-ZÅ]){other}(?:{listed})(?![\w-]| ?\$| dollar)")


def _words(name: str) -> tuple[str, ...]:
    """In any order, as in "Korea, Rep." and "Republic of Korea"."""
    plain = re.sub(r"[\u0300-\u036f'\u2019]|\.(?!\w\w)", "", unicodedata.normalize("NFKD", name))
    full = " ".join(_SHORT_FOR.get(word, word) for word in re.findall(r"\w+", plain.casefold()))
    return tuple(sorted(word for word in full.split() if word not in ("the", "of", "and")))


@cache
def _names() -> dict[str, list[str]]:
    import pycountry

    fields = ("name", "official_name", "common_name")
    return {"XK": ["Kosovo"]} | {
        each.alpha_2: [
            *filter(None, (getattr(each, field, "") for field in fields)),
            *filter(None, _ALSO.get(each.alpha_2, "").split("|")),
        ]
        for each in pycountry.countries
    }


@cache
def _codes() -> dict[tuple[str, ...], str]:
    codes = {_words(name): code for code, names in _names().items() for name in names}
    return codes | dict.fromkeys(map(_words, _AMBIGUOUS), EITHER)
