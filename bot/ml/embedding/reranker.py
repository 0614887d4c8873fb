"""Judges whether an English passage answers an English question, by reading the two together."""

import re
from collections.abc import Sequence
from pathlib import Path

from tokenizers import BertWordPieceTokenizer

from bot.ml.embedding.assets import RERANKER_GRAPH, VOCABULARY
from bot.ml.session import Session

_SECOND_TEXT = 30522  # added to the passage's ids: the graph has the vocabulary once for each text
_MOST_QUESTION_TOKENS, _MOST_TOKENS = 96, 256
_WITH_HEADING = 0.6
_ENGLISH_GRAMMAR = re.compile(r"\b(?:the|what|how|can|does|do we|we|is|are|our|you|and|for|with)\b")


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = BertWordPieceTokenizer(str(folder / VOCABULARY))
        self._session = Session(folder / RERANKER_GRAPH)

    def relevance(self, question: str, heading: str, sentences: Sequence[str]) -> float | None:
        """The best sentence's, as one fact gets lost in a whole passage. Each is read with the heading,
        which may say what it is about, and without, as a heading alone can seem to answer.
        """
        if not (sentences and self._is_english(question) and self._is_english(" ".join(sentences))):
            return None
        alone = max(self._score(question, each) for each in sentences)
        headed = max(self._score(question, f"{heading}. {each}") for each in sentences) if heading else alone
        return _WITH_HEADING * headed + (1 - _WITH_HEADING) * alone

    def _score(self, question: str, text: str) -> float:
        asked = self._tokenizer.encode(_whole(question)).ids[:_MOST_QUESTION_TOKENS]
        said = self._tokenizer.encode(_whole(text)).ids[1 : _MOST_TOKENS - len(asked)]
        return float(self._session.run([*asked, *(each + _SECOND_TEXT for each in said)])[0, 0])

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
