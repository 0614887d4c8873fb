"""The neural model that tells, for each word of a passage, what kind of name it is part of."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from bot.ml.session import Session
from bot.privacy.detection.assets import GRAPH, TOKENIZER

MAX_TOKENS = 512
MAX_TOKENS_A_WORD = 7
MAX_WORDS = (MAX_TOKENS - 2) // MAX_TOKENS_A_WORD


class Reading(NamedTuple):
    """Probabilities for one word."""

    person: float = 0
    organisation: float = 0
    place: float = 0
    other_name: float = 0


class NameModel:
    def __init__(self, folder: Path) -> None:
        self._session = Session(folder / GRAPH)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._first, self._last = self._tokenizer.encode("").ids

    def read(self, words: Sequence[str]) -> list[Reading]:
        """Takes up to MAX_WORDS."""
        pieces = [
            self._tokenizer.encode(word, add_special_tokens=False).ids[:MAX_TOKENS_A_WORD] for word in words
        ]
        ids = [self._first, *(token for word in pieces for token in word), self._last]
        labels = self._session.run(ids)
        kinds = labels[:, 1::2] + labels[:, 2::2]  # label 0 is "no name"; then each kind begins and goes on
        readings, position = [], 1
        for word in pieces:
            of_word = kinds[position : position + len(word)]
            readings.append(Reading(*of_word.mean(axis=0).tolist()) if word else Reading())
            position += len(word)
        return readings
