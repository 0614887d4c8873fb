"""Rows of tables and sheets, as text that can be read without the rest of the table."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest

from bot.knowledge.document import Block, Entry, Unreadable

MAX_ROWS = 10_000
_LONGEST_LABEL = 40
_TITLE_ROWS = 10
_KNOWN_LABEL = re.compile(r"(q|a|questions?|answers?|topic|category|问题|答案|回答|分类)\W*", re.IGNORECASE)
_LINK_LABEL = re.compile(r"link|url|source|链接", re.IGNORECASE)


def is_web_link(text: str) -> bool:
    return re.fullmatch(r"https?://[^\s<>|]{1,500}", text) is not None


def label_row(labels: Sequence[str], cells: Sequence[str], separator: str = "; ") -> str:
    """Such as "Service: Express; Price: $14"."""
    pairs = zip_longest(labels, cells, fillvalue="")
    return separator.join(
        dict.fromkeys(f"{label.rstrip(':：')}: {cell}" if label else cell for label, cell in pairs if cell)
    )


def with_tables(lines: Iterable[str]) -> list[str]:
    """Paragraphs of Markdown, in which rows that `label_row` wrote are a table again."""
    paragraphs: list[str] = []
    for _, group in groupby(lines, lambda line: line.partition(": ")[0]):
        written = list(group)
        rows = [dict(re.findall(r"([^:;]+): (.*?)(?:; (?=[^:;]+: )|$)", line)) for line in written]
        labels = [*max(rows, key=len)]
        cells = [[row.get(label, "") for label in labels] for row in rows]
        if len(rows) > 1 and len(labels) > 1 and [label_row(labels, row) for row in cells] == written:
            table = [
                [cell.replace("|", r"\|") for cell in row] for row in (labels, ["---"] * len(labels), *cells)
            ]
            written = ["\n".join(f"| {' | '.join(row)} |" for row in table)]
        paragraphs += written
    return paragraphs


def sheet_entries(sheet: Iterable[Sequence[str]], sheet_name: str = "") -> list[Block]:
    """An entry for each row, under the number that a spreadsheet shows for it."""
    rows: dict[int, list[str]] = {}
    for number, row in enumerate(sheet, 1):
        if any(cells := [" ".join(cell.split()) for cell in row]):
            rows[number] = cells
        if len(rows) > MAX_ROWS:
            raise Unreadable(f"it has over {MAX_ROWS:,} rows. Keep only what staff look up")
    header = _header_number(rows)
    labels = rows.get(header, [])
    return [
        _entry(f"{sheet_name}, row {number}".removeprefix(", "), labels if number > header else [], cells)
        for number, cells in rows.items()
        if cells != labels and not (number < header and _is_title(cells))
    ]


def _header_number(rows: dict[int, list[str]]) -> int:
    """0 when the sheet has no header."""
    top = {number: list(filter(None, rows[number])) for number in list(rows)[:_TITLE_ROWS]}
    for number, cells in top.items():
        if len(cells) > 1 and all(map(_is_label, cells)) and any(map(_KNOWN_LABEL.fullmatch, cells)):
            return number
    widest = max(top, key=lambda number: len(top[number]), default=0)
    return widest if widest and len(top[widest]) > 1 and all(map(_is_label, top[widest])) else 0


def _is_label(cell: str) -> bool:
    is_sentence, is_number = cell.endswith(("?", "？", "。", "!")), re.fullmatch(r"[\W\d]*\d[\W\d]*", cell)
    return len(cell) <= _LONGEST_LABEL and not is_sentence and not is_number


def _is_title(cells: list[str]) -> bool:
    """A longer note above the header may well be policy."""
    return len("".join(cells)) <= _LONGEST_LABEL * 2 and not "".join(cells).endswith((".", "。"))


def _entry(place: str, labels: Sequence[str], cells: Sequence[str]) -> Entry:
    links = (cell for label, cell in zip(labels, cells, strict=False) if _LINK_LABEL.fullmatch(label))
    link = next(filter(is_web_link, links), None)
    return Entry(place, label_row(labels, ["" if cell == link else cell for cell in cells], "\n"), link)
