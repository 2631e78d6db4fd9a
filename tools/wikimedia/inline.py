"""The words that Wikipedia's commonest templates stand for. Any other template is left out."""

import re
from itertools import takewhile

from ..text.dates import Moment

Arguments = dict[str, str]  # those with no name are numbered from "1"

_MINUS = "\N{MINUS SIGN}"
_DASH = "\N{EN DASH}"
_SMALL = re.compile(rf"[\d+{_MINUS}{_DASH}-]+", re.ASCII)
_RAISED = str.maketrans(f"0123456789+-{_MINUS}{_DASH}", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans(f"0123456789+-{_MINUS}{_DASH}", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_DATE = re.compile(r"(?:birth|death|start|end|film)[ -](?:date|year).*|bda|dob|dda|dts|date")
_LIST = re.compile(r"ubl(?:ist)?|(?:h|plain ?|flat ?|unbulleted |bulleted |collapsible )list")
_FIRST = re.compile(
    r"nowrap|nobr|nobold|noitalic|small|smaller|big|abbr|ill|interlanguage link|nihongo|flag"
    r"|flagu|flagcountry|c?quote|blockquote|lang-[\w-]+|sic|url|math|mvar|nts|em"
)
_LAST = re.compile(r"langx?|transl|transliteration")
_BETWEEN = {"-", _DASH, "to", "and", "or", "by", "x", "+/-"}  # the two ends of a converted range
_SIGNS = {
    **dict.fromkeys(["snd", "spnd", "sndash", "spaced ndash", "spaced en dash"], f" {_DASH} "),
    **dict.fromkeys(["nbsp", "spaces", "thinsp"], " "),
    **dict.fromkeys(["·", "dot", "•"], "; "),
    **{sign: sign for sign in ("'", "'s", "=")},
    "ndash": _DASH,
    "mdash": "\N{EM DASH}",
    "\\": " / ",
}
_PREFIXES = {"circa": "c. ", "c.": "c. ", "floruit": "fl. ", "fl.": "fl. ", "us$": "US$"}


def raised(text: str) -> str:
    """Written on the line, 10 to the 24th would be 1024."""
    if _SMALL.fullmatch(text := text.strip()):
        return text.translate(_RAISED)
    return text if text in ("", "st", "nd", "rd", "th") else f"^{text}"


def lowered(text: str) -> str:
    return text.translate(_LOWERED) if _SMALL.fullmatch(text) else text


def spelt_out(name: str, arguments: Arguments) -> str:
    given = [value for key, value in arguments.items() if key.isdecimal() and value]
    first = given[0] if given else arguments.get("text", "")
    if name in _SIGNS:
        return _SIGNS[name]
    if name in _PREFIXES:
        return _PREFIXES[name] + _DASH.join(given[:2])
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    if _DATE.fullmatch(name):
        return _date(given[:1] if "year" in name else given)
    if _LIST.fullmatch(name):
        return "".join(f"\n- {each}" for each in given)
    if _FIRST.fullmatch(name):
        return first
    if _LAST.fullmatch(name):
        return "".join(given[-1:])
    match name:
        case "convert" | "cvt":
            return _measure(given)
        case "val":
            power = _times_ten_to(arguments["e"]) if "e" in arguments else ""
            unit = "/".join(arguments[u] for u in ("u", "ul", "up", "upl") if u in arguments)
            return f"{first}{power} {unit}".strip()
        case "e" | "x10^":
            return _times_ten_to(first)
        case "10^":
            return f"10{raised(first)}"
        case "sup":
            return raised(first)
        case "sub":
            return lowered(first)
        case "frac" | "sfrac" | "fraction":
            *whole, above, below = given if len(given) > 1 else ["1", first]
            return f"{''.join(whole)} {above}/{below}"
        case "height":
            units = ("m", "cm", "ft", "in")
            return " ".join(f"{arguments[unit]} {unit}" for unit in units if arguments.get(unit))
        case "as of":
            return f"{'as' if arguments.get('lc') else 'As'} of {_date(given)}"
        case "marriage":
            ended = [f"{arguments.get('end') or 'until'} {when}" for when in given[2:3]]
            return f"{first} ({'; '.join([*(f'married {when}' for when in given[1:2]), *ended])})"
    return ""


def _date(given: list[str]) -> str:
    """A date of death is followed by that of birth, from which the template works out an age."""
    numbers = [int(part) for part in takewhile(re.compile(r"\d{1,4}").fullmatch, given[:3])]
    if not numbers or any(month > 12 for month in numbers[1:2]):
        return "".join(given[:1])
    return str(Moment(*numbers))


def _measure(given: list[str]) -> str:
    """The amount as it was written, with its unit. What it is converted to is left out."""
    end = 1
    while given[end : end + 1] and given[end].removesuffix("(-)") in _BETWEEN:
        end += 2
    has_second_unit = len(given) > end + 2 and re.fullmatch(r"[\d.+/]+", given[end + 1])
    text = " ".join(given[: end + (3 if has_second_unit else 1)]).replace("(-)", "")
    scales = {"3": "thousand", "6": "million", "9": "billion"}
    return re.sub(r" e([369])(?=[a-zA-Z])", lambda scale: f" {scales[scale[1]]} ", text)


def _times_ten_to(power: str) -> str:
    return f"\N{MULTIPLICATION SIGN}10{raised(power)}"
