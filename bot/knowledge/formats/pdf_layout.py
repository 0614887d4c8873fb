"""The lines of a PDF's page, in reading order. PDFium reads the letters, and pdfplumber ruled tables."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from pdfplumber.page import Page
from pypdfium2 import PdfPage, PdfTextPage, raw  # type: ignore[import-untyped]

from bot.knowledge.formats.tables import label_row

_STROKES_IN_A_GRID = 10
_NARROWEST_COLUMN = 11  # in heights of a letter. Anything narrower is a table without rules
_FEWEST_LINES_IN_A_COLUMN = 2


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    top: float
    right: float
    size: float = 0  # of its letters; none for a table's row
    bold: bool = False


def has_pictures(page: PdfPage) -> bool:
    return any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


def lines_of(page: PdfPage, ruled: Page) -> list[Line]:
    pieces = list(_pieces(page))
    strokes = sum(map(raw.FPDFPath_CountSegments, page.get_objects([raw.FPDF_PAGEOBJ_PATH])))
    # pdfplumber is many times slower, so it sees only the pages that may hold a grid.
    for table in ruled.find_tables() if strokes >= _STROKES_IN_A_GRID else ():
        rows = [[" ".join((cell or "").split()) for cell in row] for row in table.extract()]
        if len(rows) > 1 and len(rows[0]) > 1:  # anything less is a frame around text
            left, top, right, bottom = table.bbox
            pieces = [each for each in pieces if not (left <= each.left < right and top < each.top <= bottom)]
            if len(rows[0]) > 2:
                texts = [label_row(rows[0], row) for row in rows[1:]]
            else:
                texts = [": ".join(filter(None, row)) for row in rows]
            pieces += [Line(text, left, top, right) for text in texts if text]
    return _in_order(sorted(pieces, key=lambda piece: piece.top))


def _pieces(page: PdfPage) -> Iterator[Line]:
    """Letters that stand together on a line."""
    letters, box, turns = page.get_textpage(), raw.FS_RECTF(), page.get_rotation() // 90
    x0, y0, x1, y1 = page.get_mediabox()
    text, first, start, end, line = "", 0, 0.0, 0.0, 0.0

    def piece() -> Line:
        size, bold = _type_of(letters, first)
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        return Line(" ".join(whole.split()), start, line, end, size, bold and _type_of(letters, last)[1])

    last = 0
    for index in range(letters.count_chars()):
        letter = chr(raw.FPDFText_GetUnicode(letters.raw, index)).replace("\x02", "-")  # a line's last hyphen
        if letter <= " " or letter.isspace():
            text += " " if text else ""
            continue
        raw.FPDFText_GetLooseCharBox(letters.raw, index, box)
        left, right, top, bottom = (
            (box.left - x0, box.right - x0, y1 - box.top, y1 - box.bottom),
            (box.bottom - y0, box.top - y0, box.left - x0, box.right - x0),
            (x1 - box.right, x1 - box.left, box.bottom - y0, box.top - y0),
            (y1 - box.top, y1 - box.bottom, x1 - box.right, x1 - box.left),
        )[turns]
        height, middle = bottom - top, (top + bottom) / 2
        if text and (abs(middle - line) > height / 2 or left > end + height or right < start - height):
            yield piece()
            text = ""
        if not text:
            first, start, end, line = index, left, right, middle
        text, last, start, end = text + letter.replace("\x7f", "•"), index, min(start, left), max(end, right)
    if text:
        yield piece()


def _type_of(letters: PdfTextPage, index: int) -> tuple[float, bool]:
    name, scale = ctypes.create_string_buffer(256), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(letters, index, name, len(name), None)
    raw.FPDFText_GetMatrix(letters, index, scale)
    size = raw.FPDFText_GetFontSize(letters, index) * math.hypot(scale.c, scale.d)
    return round(size, 1), b"bold" in name.value.lower()


def _in_order(pieces: list[Line]) -> list[Line]:
    """Column by column, between the lines that run across the gutter."""
    if (gutter := _gutter(pieces)) is None:
        return _joined(pieces)
    lines: list[Line] = []
    for across, group in groupby(pieces, lambda piece: piece.left < gutter - 1 < piece.right):
        band = list(group)
        left, right = _sides(band, gutter)
        lines += (
            _in_order(left) + _in_order(right) if not across and _are_columns(left, right) else _joined(band)
        )
    return lines


def _gutter(pieces: list[Line]) -> float | None:
    """The left edge at which the most lines of a later column begin."""
    edges = {math.floor(piece.left) for piece in pieces}
    fits = {edge: sides for edge in edges if _are_columns(*(sides := _sides(pieces, edge)))}
    return max(sorted(fits), key=lambda edge: sum(map(len, fits[edge])), default=None)


def _sides(pieces: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    right = [each for each in pieces if each.left >= gutter - 1]
    return [each for each in pieces if each.left < gutter - 1 and each.right <= gutter - 1], right


def _are_columns(*sides: list[Line]) -> bool:
    return all(
        len(widths := [(each.right - each.left) / each.size for each in side if each.size])
        >= _FEWEST_LINES_IN_A_COLUMN
        and median(sorted(widths)[len(widths) // 2 :]) >= _NARROWEST_COLUMN
        for side in sides
    )


def _joined(pieces: list[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for piece in pieces:
        if rows and rows[-1][0].size and piece.top - rows[-1][0].top < piece.size / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [
        replace(
            max(row, key=lambda piece: len(piece.text)),
            text=" ".join(piece.text for piece in sorted(row, key=lambda piece: piece.left)),
            bold=all(piece.bold for piece in row),
        )
        for row in rows
    ]
