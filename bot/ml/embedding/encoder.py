"""Runs the prepared model."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from bot.ml.embedding.assets import GRAPH, TOKENIZER
from bot.ml.session import Session

_WINDOW = 126  # with the first and last token, what the model was trained on
_MOST_CHARACTERS = 2200
_FIRST, _LAST, _UNKNOWN = 0, 2, 3
_INSIDE_A_WORD = re.compile(r"[^\W\u2e80-\u9fff]+")  # in Chinese, each piece is taken for a word


class Encoder:
    def __init__(self, folder: Path) -> None:
        # The `tokenizers` library takes several times the memory for this vocabulary.
        self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER))
        self._session = Session(folder / GRAPH)

    def encode(self, text: str) -> NDArray[np.float32]:
        return _unit(self._run(self._pieces(text)[:_WINDOW]).mean(axis=0))

    def encode_words(self, text: str) -> list[tuple[str, NDArray[np.float32]]]:
        pieces = self._pieces(text)
        windows = (pieces[start : start + _WINDOW] for start in range(0, len(pieces), _WINDOW))
        vectors = (vector for window in windows for vector in self._run(window)[1:-1])
        words: list[tuple[str, NDArray[np.float32]]] = []
        for piece, vector in zip(self._tokenizer.id_to_piece(pieces), vectors, strict=True):
            if words and _INSIDE_A_WORD.fullmatch(words[-1][0] + piece):
                words[-1] = (words[-1][0] + piece, words[-1][1] + vector)
            else:
                words.append((piece.lstrip("▁"), vector))
        return [(word, _unit(vector)) for word, vector in words if word.isalnum()]

    def _pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text[:_MOST_CHARACTERS].encode(errors="replace")))

    def _run(self, pieces: list[int]) -> NDArray[np.float32]:
        # The model's ids are SentencePiece's plus one, and its "unknown" is elsewhere.
        ids = [_FIRST, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _LAST]
        return self._session.run(ids)


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)
