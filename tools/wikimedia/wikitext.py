"""An article's wikitext as text: its lead, then its infobox's rows, then its sections."""

import html
import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from ..text.names import tidy
from .inline import lowered, raised, spelt_out

_INFOBOX = re.compile(r"infobox|taxobox|speciesbox")
_OF_THE_LAYOUT = re.compile(
    r"\b(?:image|img|caption|alt|signature|logo|map|pushpin|upright|width|embed|child|ref|"
    r"screenshot|footnotes?|bodyclass|\w*style|fetchwikidata)\d*\b|imagesize"
)
_BACK_MATTER = re.compile(
    r"(?i)(?:references|see also|external links|further reading|(?:foot)?notes|bibliography"
    r"|citations|sources|works cited)(?: and \w+)?"
)
_NOT_PROSE = {"ref", "references", "table", "gallery", "imagemap", "timeline", "score", "graph"}
_NOT_SHOWN = re.compile(r"(?i)(?:file|image|category):")
_WRAPPED = re.compile(r"(?<=[^\n])\n(?=[a-z(])")
_LEFT_BEHIND = [  # by a pronunciation, a footnote or an emphasis that was taken out
    (re.compile(r"'{2,}|__[A-Z]+__"), ""),
    (re.compile(r"\([ ;,]+"), "("),
    (re.compile(r"[ ;,]+\)"), ")"),
    (re.compile(r" ?\(\)"), ""),
]


def plain_text(wikitext: str) -> str:
    """Tables, pictures, footnotes and the lists of sources are left out."""
    # Bold and italic marks are often unpaired, which would derail the parse of all that follows.
    code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
    lead, *sections = code.get_sections(flat=True, include_lead=True)
    rows = list(dict.fromkeys(_infobox_rows(code)))
    blocks = [*_lines(lead), *(["## Infobox", "\n".join(rows)] if rows else [])]
    skipped_below = None
    for section in sections:
        heading, *body = section.nodes
        assert isinstance(heading, nodes.Heading)
        if skipped_below is None or heading.level <= skipped_below:
            title = " ".join(_lines(heading.title))
            skipped_below = heading.level if _BACK_MATTER.fullmatch(title) else None
            if skipped_below is None:
                blocks += [f"{'#' * heading.level} {title}", *_lines(Wikicode(body))]
    return "\n\n".join(blocks)


def _infobox_rows(code: Wikicode) -> Iterator[str]:
    for box in code.ifilter_templates(matches=lambda each: bool(_INFOBOX.search(_name_of(each)))):
        for parameter in box.params:
            label = tidy(_text(parameter.name).replace("_", " "))
            values = [line.removeprefix("- ") for line in _lines(parameter.value)]
            if parameter.showkey and values and not _OF_THE_LAYOUT.search(label.lower()):
                yield f"{label[:1].upper()}{label[1:]}: {'; '.join(values)}"


def _lines(code: Wikicode) -> list[str]:
    lines = [tidy(line) for line in _WRAPPED.sub(" ", _text(code)).splitlines()]
    for pattern, replacement in _LEFT_BEHIND:
        lines = [pattern.sub(replacement, line) for line in lines]
    return [re.sub("^(?:- )+", "- ", tidy(line)) for line in lines if re.search(r"\w", line)]


def _text(code: Wikicode | None) -> str:
    return "".join(map(_node_text, code.nodes)) if code else ""


def _node_text(node: nodes.Node) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            return html.unescape(str(node))
        case nodes.Wikilink() if not _NOT_SHOWN.match(str(node.title).strip()):
            return _text(node.text) or _text(node.title).lstrip(":")
        case nodes.ExternalLink():
            return _text(node.title if node.brackets else node.url)
        case nodes.Tag():
            return _tag_text(node)
        case nodes.Template():
            arguments = {str(p.name).strip(): _text(p.value).strip() for p in node.params}
            return spelt_out(_name_of(node), arguments)
    return ""


def _tag_text(tag: nodes.Tag) -> str:
    name = str(tag.tag).strip().lower()
    text = "" if name in _NOT_PROSE else _text(tag.contents)
    match name:
        case "sup":
            return raised(text)
        case "sub":
            return lowered(text)
        case "li":
            return f"\n- {text}"
        case "br" | "p" | "div" | "blockquote" | "dd":
            return f"\n{text}"
    return text


def _name_of(template: nodes.Template) -> str:
    return tidy(_text(template.name).replace("_", " ")).lower()
