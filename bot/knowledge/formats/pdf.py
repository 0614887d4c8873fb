"""PDF files. They hold only placed letters, so headings are told by their type and paragraphs by gaps."""

import logging
import re
import threading
import zlib
from collections import Counter
from contextlib import closing, suppress
from io import BytesIO

import pdfplumber
import pypdfium2  # type: ignore[import-untyped]
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfexceptions import PDFObjectNotFound
from pdfminer.pdfinterp import LITERAL_IMAGE
from pdfminer.pdftypes import PDFStream
from pdfplumber.utils.exceptions import PdfminerException

from bot.knowledge.document import Block, Document, Heading, Paragraph, Unreadable
from bot.knowledge.formats.pdf_layout import Line, has_pictures, lines_of

MAX_PAGES = 300
MAX_UNPACKED_BYTES = 100_000_000
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe
_LONGEST_HEADING = 120
_LIST_ITEM = re.compile(r"[-•●▪–]\s|\d+[.)]\s")
_PAGE_NUMBER = re.compile(r"(page )?\d+( ?(of|/) ?\d+)?|- \d+ -", re.IGNORECASE)

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every oddity that it gets past


def read(data: bytes) -> Document:
    try:
        with _ONE_AT_A_TIME, pdfplumber.open(BytesIO(data)) as pdf:
            if len(pdf.pages) > MAX_PAGES:
                raise Unreadable(f"it has over {MAX_PAGES} pages. Split it")
            _check_unpacked_size(pdf.doc)
            pages, scans = [], []
            with closing(pypdfium2.PdfDocument(data)) as drawn:
                for page, ruled in zip(drawn, pdf.pages, strict=True):
                    with closing(page), closing(ruled):
                        lines = lines_of(page, ruled)
                        pages.append(
                            lines[:-1] if lines and _PAGE_NUMBER.fullmatch(lines[-1].text) else lines
                        )
                        if not pages[-1] and has_pictures(page):
                            scans.append(str(ruled.page_number))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("it is encrypted. Save a copy without a password") from error
        raise
    if not any(pages):
        raise Unreadable("it has no text, so it is probably a scan. Run text recognition (OCR) on it first")
    caveat = f"Pages that hold only pictures were not read: {', '.join(scans)}." if scans else None
    return Document(_blocks([line for page in pages for line in page]), caveat=caveat)


def _check_unpacked_size(document: PDFDocument) -> None:
    """Pictures don't count, as they are never unpacked."""
    room = MAX_UNPACKED_BYTES
    for number in (number for table in document.xrefs for number in table.get_objids()):
        with suppress(PDFObjectNotFound, zlib.error):
            part = document.getobj(number)
            if isinstance(part, PDFStream) and part.rawdata and part.get("Subtype") is not LITERAL_IMAGE:
                room -= len(zlib.decompressobj().decompress(part.rawdata, room))
        if not room:
            raise Unreadable(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Split it")


def _blocks(lines: list[Line]) -> list[Block]:
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.size] += len(line.text) if line.size else 0
    body_size = letters.most_common(1)[0][0]
    sizes = sorted(letters, reverse=True)

    blocks: list[Block] = []
    for run in _runs(lines):
        text, first = " ".join(line.text for line in run), run[0]
        stands_out = first.size > body_size * 1.1 or (first.bold and not text.endswith((".", "。")))
        is_heading = stands_out and len(text) <= _LONGEST_HEADING
        blocks.append(Heading(sizes.index(first.size) + 1, text) if is_heading else Paragraph(text))
    return blocks


def _runs(lines: list[Line]) -> list[list[Line]]:
    """Lines of one type that follow closely, or that carry a sentence over to the next column or page."""
    runs: list[list[Line]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        if last and line.size and (last.size, last.bold) == (line.size, line.bold):
            gap = line.top - last.top
            goes_on = gap < line.size * 1.6 if gap > 0 else line.text[0].islower()
            if goes_on and not _LIST_ITEM.match(line.text):
                runs[-1].append(line)
                continue
        runs.append([line])
    return runs
