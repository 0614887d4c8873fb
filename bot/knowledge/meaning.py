"""How near each passage is to a question in meaning."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from bot.knowledge.keywords import is_chinese_character, is_common
from bot.knowledge.splitting import sentences
from bot.ml.embedding import Vectors

Words = Sequence[tuple[str, Vectors]]

_WORDS_TO_SUPPORT = 3
_MOST_SENTENCES = 12
_SHORTEST_SENTENCE = 8
_SCALE = 200  # keeps parts of up to 0.63; those of this model stay well below


def texts_to_embed(heading: str, text: str) -> list[str]:
    """The model compares sentence with sentence, and one fact gets lost in the vector of a whole passage."""
    return list(dict.fromkeys(filter(None, [f"{heading}\n{text}".strip(), heading, *parts_of(text)])))


def parts_of(text: str) -> list[str]:
    """Its sentences, joined if they are many."""
    parts = [sentence for sentence in sentences(text) if len(sentence) >= _SHORTEST_SENTENCE]
    step = max(1, math.ceil(len(parts) / _MOST_SENTENCES))
    return [" ".join(parts[start : start + step]) for start in range(0, len(parts), step)]


def packed(vectors: Vectors) -> bytes:
    return np.clip(np.round(vectors * _SCALE), -127, 127).astype(np.int8).tobytes()


def word_support(question: Words, passage: Words) -> float:
    """How near the passage comes to the question's words: the weakest of the three that it matches best.

    "Can the watch be engraved?" is near any passage on watches, but "engraved" is not. Words
    beyond three are let off, since a longer question tends to tell a story.
    """
    if not question or not passage:
        return 0
    nearest = np.sort((_telling(question) @ _telling(passage).T).max(axis=1))
    return float(nearest[-_WORDS_TO_SUPPORT:][0])


def _telling(words: Words) -> Vectors:
    """Without common words. Most Chinese words have two characters, which the model often reads apart."""
    vectors: list[Vectors] = []
    half_a_word = False
    for word, vector in words:
        if is_common(word):
            half_a_word = False
        elif half_a_word and is_chinese_character(word):
            vectors[-1], half_a_word = vectors[-1] + vector, False
        else:
            vectors.append(vector)
            half_a_word = is_chinese_character(word)
    rows = np.stack(vectors or [vector for _, vector in words])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


class MeaningIndex:
    """Every vector in memory, a byte for each number."""

    def __init__(self, by_passage: Mapping[int, bytes]) -> None:
        self._ids = list(by_passage)
        self._starts = np.cumsum([0, *map(len, by_passage.values())])[:-1]
        self._numbers = np.frombuffer(b"".join(by_passage.values()), np.int8)

    def similarities(self, question: Vectors) -> dict[int, float]:
        """For each passage, the mean cosine of the whole and of its nearest part."""
        if not self._ids:
            return {}
        cosines = np.einsum("ij,j->i", self._numbers.reshape(-1, len(question)), question) / _SCALE
        wholes = self._starts // len(question)
        means = (cosines[wholes] + np.maximum.reduceat(cosines, wholes)) / 2
        return dict(zip(self._ids, means.tolist(), strict=True))
