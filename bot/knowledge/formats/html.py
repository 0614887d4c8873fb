"""HTML, as saved from a browser or made from another format. Nothing that a page refers to is fetched."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement, PreformattedString

from bot.knowledge.document import Block, Document, Heading, Paragraph
from bot.knowledge.formats.decoding import decode
from bot.knowledge.formats.tables import is_web_link, label_row

# Struck-out text is no longer policy. Hidden elements stay: FAQ pages fold their answers away.
_NOT_CONTENT = "head, title, script, style, noscript, template, svg, iframe, select, nav, del, s, strike"
_PAGE_FRAME = "body > header:not(:has(h1)), body > footer, [role=navigation], [role=contentinfo]"
_MINOR_HEADING = 7
_LEVELS = {f"h{level}": level for level in range(1, 7)} | dict.fromkeys(("summary", "dt"), _MINOR_HEADING)
_BLOCKS = re.compile(
    "^(p|div|section|article|main|aside|header|footer|address|blockquote|pre|figure|figcaption|caption|hr"
    "|ul|ol|li|dl|dt|dd|details|summary|table|tr|td|th|h[1-6])$"
)
_LONGEST_BOLD_HEADING = 120
_WIDEST_SPAN = 50

warnings.filterwarnings("ignore", category=UnusualUsageWarning)  # advice on XHTML, meant for programmers


def read(data: bytes) -> Document:
    return parse_html(decode(data))


def parse_html(html: str) -> Document:
    page = BeautifulSoup(html, "lxml")
    title = page.select_one("head > title")
    title_text = _text(title) if title else None
    canonical = page.select_one("link[rel=canonical][href]")
    link = str(canonical["href"]) if canonical else ""
    for element in page.select(f"{_NOT_CONTENT}, {_PAGE_FRAME}"):
        element.extract()
    walker = _Walker()
    walker.visit(page.select_one("main, [role=main]") or page)
    walker.end_paragraph()
    return Document(walker.blocks, title_text, link if is_web_link(link) else None)


class _Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._bullet = ""

    def visit(self, element: PageElement) -> None:
        if isinstance(element, NavigableString) and not isinstance(element, PreformattedString):
            self._pieces.append(element if element.find_parent("pre") else re.sub(r"\s+", " ", element))
        elif isinstance(element, Tag) and _BLOCKS.match(element.name):
            self.end_paragraph()
            self._visit_block(element)
            self.end_paragraph()
        elif isinstance(element, Tag):
            self.visit_children(element)

    def visit_children(self, element: Tag) -> None:
        """Inline tags are walked in a loop, as old editors leave hundreds of them unclosed."""
        opened = [(element, iter(element.children))]
        while opened:
            tag, children = opened[-1]
            if (child := next(children, None)) is None:
                opened.pop()
                self._close(tag)
            elif isinstance(child, Tag) and not _BLOCKS.match(child.name):
                opened.append((child, iter(child.children)))
            else:
                self.visit(child)

    def _close(self, tag: Tag) -> None:
        if tag.name == "br":
            self._pieces.append("\n")
        elif is_web_link(target := str(tag.get("href"))) and tag.text.strip() not in target:
            self._pieces.append(f" ({target})")

    def end_paragraph(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._pieces).splitlines())
        if text := "\n".join(filter(None, lines)):
            self.blocks.append(Paragraph(self._bullet + text))
            self._bullet = ""
        self._pieces = []

    def _visit_block(self, element: Tag) -> None:
        if level := _LEVELS.get(element.name) or _bold_heading_level(element):
            if text := " ".join(element.text.split()):
                self.blocks.append(Heading(level, text))
        elif element.name == "table" and _holds_data(element):
            self.blocks += map(Paragraph, _table_lines(element))
        elif element.name == "li":
            self._bullet = "- "
            self.visit_children(element)
            self.end_paragraph()
            self._bullet = ""
        else:
            self.visit_children(element)


def _bold_heading_level(element: Tag) -> int | None:
    """People make a line bold instead of choosing a heading style."""
    text = element.text.strip() if element.name == "p" else ""
    if not text or len(text) > _LONGEST_BOLD_HEADING or text.endswith((".", "!", "。", "！")):
        return None
    bold = "".join(part.text for part in element.find_all(["b", "strong"]))
    return _MINOR_HEADING if bold.strip() == text and not element.find_parent(["li", "td", "th"]) else None


def _holds_data(table: Tag) -> bool:
    """As opposed to laying out a page."""
    return not table.find(["table", "h1", "h2", "h3"]) and len(table.find_all("tr")) > 1


def _table_lines(table: Tag) -> list[str]:
    lines = [_text(table.caption)] if table.caption else []
    rows = [row for row in _grid(table) if any(row)]
    while len(rows) > 1 and len(set(rows[0])) == 1:  # a title across all columns
        lines.append(rows.pop(0)[0])
    marked_header = table.select_one("th + th, thead")
    if len(rows) > 1 and (marked_header or len(rows[0]) > 2):
        return lines + [label_row(rows[0], row) for row in rows[1:]]
    return lines + [": ".join(filter(None, row)) for row in rows]


def _grid(table: Tag) -> list[list[str]]:
    """A merged cell is repeated in each place that it covers."""
    rows = table.find_all("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            while column in grid[number]:
                column += 1
            covered = dict.fromkeys(range(column, column + _span(cell, "colspan")), _text(cell))
            for cells in grid[number : number + _span(cell, "rowspan")]:
                cells.update(covered)
    return [[cells.get(column, "") for column in range(max(cells, default=-1) + 1)] for cells in grid]


def _span(cell: Tag, attribute: str) -> int:
    value = str(cell.get(attribute))
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


def _text(element: Tag) -> str:
    walker = _Walker()
    walker.visit_children(element)
    walker.end_paragraph()
    return " ".join(word for block in walker.blocks for word in block.text.split())
