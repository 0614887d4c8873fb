"""Judges whether an English passage answers an English question.

One model reads the two together. Another reads each alone, and knows more words for the same thing.
"""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from bot.ml.embedding import assets
from bot.ml.embedding.vectors import Reading, Vectors
from bot.ml.session import Session

_FIRST, _SEPARATOR = 1, 2
_MOST_QUESTION_TOKENS, _OVERLAP = 48, 16
_REMEMBERED_TEXTS = 64
_ENGLISH_GRAMMAR = re.compile(r"\b(?:the|what|how|can|does|do we|we|is|are|our|you|and|for|with)\b")


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._pair_tokenizer = _tokenizer(folder / assets.RERANKER_TOKENIZER)
        self._pairs = Session(folder / assets.RERANKER_GRAPH)
        self._tokenizer = _tokenizer(folder / assets.ENGLISH_TOKENIZER)
        self._tokenizer.enable_truncation(assets.ENGLISH_WINDOW)
        self._texts = Session(folder / assets.ENGLISH_GRAPH)
        self._meaning = lru_cache(_REMEMBERED_TEXTS)(self._encode)

    def read(self, question: str, heading: str, text: str) -> Reading | None:
        question, heading, text = map(_whole, (question, heading, text))
        if not (self._is_english(question) and self._is_english(text)):
            return None
        (whole_asked, asked), (whole_said, said) = map(
            self._meaning, (question, f"{heading}\n{text}".strip())
        )
        relevance = self._relevance(question, f"{heading}. {text}" if heading else text)
        return Reading(relevance, float(whole_asked @ whole_said), asked, said)

    def _relevance(self, question: str, text: str) -> float:
        """That of the best stretch of a long text. A long question tends to end with its point."""
        asked, said = (self._pair_tokenizer.encode(t, add_special_tokens=False).ids for t in (question, text))
        asked = [_FIRST, *asked[-_MOST_QUESTION_TOKENS:], _SEPARATOR]
        room = assets.RERANKER_WINDOW - len(asked) - 1
        starts = range(0, max(1, len(said) - _OVERLAP), room - _OVERLAP)
        return max(float(self._pairs.run([*asked, *said[at : at + room], _SEPARATOR])[0, 0]) for at in starts)

    def _encode(self, text: str) -> tuple[Vectors, list[tuple[str, Vectors]]]:
        """The vector of the whole text, and of each word."""
        tokens = self._tokenizer.encode(text)
        vectors = self._texts.run(tokens.ids)
        places = defaultdict(list)
        for place, word in enumerate(tokens.word_ids):
            if word is not None and (span := tokens.word_to_chars(word)):
                places[text[slice(*span)], word].append(place)
        return _mean(vectors), [
            (word, _mean(vectors[at])) for (word, _), at in places.items() if word.isalnum()
        ]

    def _is_english(self, text: str) -> bool:
        """The vocabulary holds most English words whole or in long pieces, and few of other languages."""
        words = re.findall(r"[^\W\d_]+", text.lower())
        known = 0
        for word in filter(str.isascii, words):
            first = self._tokenizer.encode(word).tokens[1]
            known += first == word or len(first) > 3
        return known > len(words) * (0.6 if _ENGLISH_GRAMMAR.search(text.lower()) else 0.85)


def _whole(text: str) -> str:
    """Without halves of emoji, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()


def _tokenizer(file: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _mean(vectors: Vectors) -> Vectors:
    total = vectors.sum(axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32)
