"""How often each language uses a word, and which lists hold it. The file is mapped into memory, not read."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

LANGUAGES = (
    *("en", "es", "fr", "de", "it", "nl", "pt", "pl", "sv", "da", "nb"),
    *("fi", "is", "cs", "ro", "hu", "tr", "ru", "uk", "ja", "ko"),
)
# A language gives ten times the Zipf frequency: 30 is once in a million words, 60 once in a thousand.
# "lower" and "title" rise with use in that letter case, over all languages. The rest are 1 or absent.
COLUMNS = (*LANGUAGES, "lower", "title", "given", "family", "town", "place")

Row = dict[str, int]


def _hash(key: str) -> int:
    """48 bits, which leave a byte for the column and one for the value."""
    data = key.encode(errors="replace")
    return crc32(data) << 32 | (crc32(data[::-1]) & 0xFFFF) << 16


def write_table(columns: Iterable[tuple[str, dict[str, int]]], target: Path) -> None:
    cells = [
        np.fromiter((_hash(key) | value for key, value in values.items()), np.uint64)
        | np.uint64(COLUMNS.index(column) << 8)
        for column, values in columns
    ]
    np.save(target, np.sort(np.concatenate(cells)))


class WordTable:
    def __init__(self, path: Path) -> None:
        self._cells = np.asarray(np.load(path, mmap_mode="r"))
        self.row = lru_cache(maxsize=8192)(self._row)

    def _row(self, key: str) -> Row:
        code = _hash(key)
        start, stop = self._cells.searchsorted(np.array([code, code | 0xFFFF], np.uint64))
        return {COLUMNS[cell >> 8 & 0xFF]: cell & 0xFF for cell in self._cells[start:stop].tolist()}
