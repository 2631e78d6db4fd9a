"""A document of any format, as Markdown: its headings start with # and its tables have bars."""

import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from armchair.memory.records import InputError

from ..sheets.files import check_unpacked_size, decode
from ..text.names import BRACKETED_NOTE, RAISED, UNSEEN, tidy
from .pages import Page
from .tables import mark_aligned_tables, with_bars

if TYPE_CHECKING:
    from bs4 import Tag

SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".pdf", ".docx")
MOST_BYTES = 50_000_000
MOST_PAGES = 2_000
_WIDEST_SPAN = 100


def read_document(path: Path) -> Page:
    """Raises InputError, with the cause alone, for one that is scanned, broken or too large."""
    suffix, title = path.suffix.lower(), ""
    if suffix not in SUFFIXES:
        raise InputError("this kind of file is not read")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"it is over {MOST_BYTES // 10**6} MB")
        if suffix == ".pdf":
            text = mark_aligned_tables(_from_pdf(path))
        elif suffix == ".docx":
            title, text = _from_html(_word_as_html(path))
        elif (decoded := decode(path.read_bytes())) is None:
            raise InputError("it is not text")
        elif suffix in (".html", ".htm"):
            title, text = _from_html(decoded)
        else:
            text = mark_aligned_tables(_from_markdown(decoded))
    except InputError:
        raise
    except Exception as error:  # the parsers raise almost anything for a damaged file
        cause = error.strerror if isinstance(error, OSError) else None
        raise InputError(cause or "it is damaged or locked") from error
    if not text.strip():
        raise InputError("it holds no text" + (", and may be a scan" if suffix == ".pdf" else ""))
    text = re.sub(rf"(?<=\S){BRACKETED_NOTE}", "", UNSEEN.sub("", text))
    text = re.sub(rf"(?<=\d)(?<!\b10)(?:{RAISED}+|[*†‡]+)(?=[\s.,;)]|$)", "", text)
    heading = re.match(r"\s*# (.+)", text)
    title = heading[1] if heading else title or re.sub(r"[-_]+", " ", path.stem)
    return Page(tidy(title), str(path), text)


def _from_markdown(text: str) -> str:
    text = re.sub(
        r"\A---\n(?:.*\n){0,30}?title: *[\"']?(.+?)[\"']?\n(?:.*\n){0,30}?---\n", r"# \1\n", text
    )
    text = re.sub(r"(?m)^(\w.*)\n={3,} *$", r"# \1", text)
    text = re.sub(r"(?m)(?:\A|(?<=\n\n))(\w[^|\n]*)\n-{3,} *$", r"## \1", text)
    text = re.sub(r"\[([^\[\]\n]+)\]\([^()\s]+\)", r"\1", text)
    return re.sub(r"\*\*([^*\n]+)\*\*", r"\1", text)


def _from_pdf(path: Path) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # a damaged file gets our own note
    pages, texts = PdfReader(path).pages, []
    if len(pages) > MOST_PAGES:
        raise InputError(f"it has over {MOST_PAGES:,} pages")
    for page in pages:
        text = re.sub(r"\n(?:Page )?\d{1,4}\s*\Z", "", page.extract_text()).strip("\n")
        if len(re.findall(r"(?m)\d%? +-?[\d.,]+%? *$", text)) > 2:
            # Only the layout shows where one column's header ends and the next begins.
            laid_out = page.extract_text(extraction_mode="layout").split("\n")
            spaced = {"".join(line.split()): line.strip() for line in laid_out}
            text = "\n".join(spaced.get("".join(line.split()), line) for line in text.split("\n"))
        texts.append(text)
    return "\n".join(texts)


def _word_as_html(path: Path) -> str:
    import mammoth

    check_unpacked_size(path, 4 * MOST_BYTES)
    with path.open("rb") as file:
        no_images = mammoth.images.img_element(lambda image: {})
        styles = "p[style-name='Title'] => h1:fresh"
        return str(mammoth.convert_to_html(file, convert_image=no_images, style_map=styles).value)


def _from_html(html: str) -> tuple[str, str]:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(html, "html.parser")
    title = soup.title.extract().get_text(strip=True) if soup.title else ""
    for tag in soup.select(
        'script, style, [hidden], [style*="display:none"], [style*="display: none"]'
    ):
        tag.extract()
    for tag in soup.find_all("sup"):
        tag.replace_with(_raised(tag))
    for table in soup.find_all("table"):
        if not table.find(["table", "h1", "h2", "h3"]):  # otherwise it only lays out the page
            caption = table.caption.get_text(" ", strip=True) if table.caption else ""
            lines = [caption, "", *with_bars(_grid(table))]
            table.clear()
            table.name = "div"
            table.append("\n".join(lines))
    inline = ["a", "img", "b", "strong", "i", "em", "code", "table", "tr", "td", "th"]
    converter = MarkdownConverter(
        heading_style="ATX", strip=inline, escape_asterisks=False, escape_underscores=False
    )
    return title, converter.convert_soup(soup)


def _raised(tag: "Tag") -> str:
    """A power or the end of "1st" stays. A footnote's mark would join the number before it."""
    text, before = tag.get_text(strip=True), str(tag.find_previous(string=True) or "")
    if text in ("2", "3") and re.search(r"(?<![a-z])(?:[kc]?m|mi|ft)$", before):
        return "²" if text == "2" else "³"
    if re.search(r"(?<![\d.,])10$", before) and re.fullmatch(r"[-\N{MINUS SIGN}]?\d+", text):
        return f"^{text}"
    return text if text in ("st", "nd", "rd", "th") else ""


def _grid(table: "Tag") -> list[list[str]]:
    """A merged cell is repeated in each place that it covers."""
    rows = table.find_all("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            for gap in cell.find_all(["br", "p", "li"]):
                gap.insert_before(" ")
            spans = (str(cell.get(name, "")) for name in ("rowspan", "colspan"))
            down, across = (max(int(span), 1) if span.isdecimal() else 1 for span in spans)
            while left in grid[top]:
                left += 1
            covered = range(left, left + min(across, _WIDEST_SPAN))
            for below in grid[top : top + down]:
                below.update(dict.fromkeys(covered, tidy(cell.get_text())))
    return [[row.get(at, "") for at in range(max(row) + 1)] for row in grid if row]
