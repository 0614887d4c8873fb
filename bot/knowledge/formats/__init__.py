"""Reads a file of any supported kind."""

import stat
from importlib import import_module
from pathlib import Path

from bot.knowledge.document import Document, Unreadable

MAX_FILE_BYTES = 20_000_000

# Imported on use: the running bot should not carry a PDF library in its memory.
_READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "xlsx",
}
KINDS = "Markdown, text, HTML, PDF, DOCX, CSV or XLSX"


def is_supported(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read_document(path: Path) -> Document:
    return read_data(_read_bytes(path), path.suffix)


def read_data(data: bytes, suffix: str) -> Document:
    if (suffix := suffix.lower()) not in _READERS:
        raise Unreadable(f"that kind of file is not supported. Save it as {KINDS}")
    reader = import_module(f"{__name__}.{_READERS[suffix]}")
    try:
        document: Document = reader.read(data)
    except Unreadable:
        raise
    except Exception as error:  # on damaged input, parsers raise anything from KeyError to zlib.error
        raise Unreadable(
            f"it is damaged, or not really a {suffix} file. Open it and save it again"
        ) from error
    return document


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not an ordinary file")
        if not is_supported(path):
            raise Unreadable(f"that kind of file is not supported. Save it as {KINDS}")
        if status.st_size > MAX_FILE_BYTES:
            raise Unreadable(f"it is over {MAX_FILE_BYTES // 10**6} MB. Split it, or leave out the pictures")
        if not status.st_size:
            raise Unreadable("it is empty")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(str(error.strerror or error).lower()) from error
