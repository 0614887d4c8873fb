"""Scores each action by how like its examples a message is: in meaning, in spelling and in the cues it has.

This is kernel ridge regression. Unlike a vote of the nearest examples, it learns what tells neighbours apart:
"refund the lamp" and "where is the refund for the lamp" mean nearly the same to an embedding.
"""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bot.guided.action import Action
from bot.guided.words import PLACEHOLDER, Stance, Words, without_order_ids
from bot.ml.embedding import Vectors

_BUCKETS = 4096
_CUE_WEIGHT = 0.5
_MEANING_WEIGHT = 0.6
_RIDGE = 0.7
_LONGEST_MESSAGE = 280  # characters; reading is what takes the model its time
_STAND_INS = {"ORDER": "#A1000000"} | {k: f"[{k}_1]" for k in ("EMAIL", "PHONE", "PERSON", "ADDRESS")}


def generic(message: str) -> str:
    """Ids say nothing about the action, and every digit costs a token."""
    text = PLACEHOLDER.sub(r"\1", without_order_ids(message, "ORDER"))
    return " ".join(re.sub(r"<\|.*?\|>|\b(?:[Mm]y )?[Oo]rder(?= ORDER)", " ", text).split())[
        :_LONGEST_MESSAGE
    ]


class Likeness:
    def __init__(self, actions: Sequence[Action], meanings: Vectors) -> None:
        """`meanings` has a vector for each example of each action, in order."""
        self._actions, self.by_meaning = actions, bool(meanings.size)
        self._examples = [(text, action) for action in actions for text in action.examples]
        messages = [_as_typed(text) for text, _ in self._examples]
        holding = np.count_nonzero([_spelling(words) for words in messages], axis=0)
        self._rarity = np.log((1 + len(messages)) / (1 + holding)).astype(np.float32) + 1
        self._known = np.array([self._features(*each) for each in zip(messages, meanings, strict=True)])
        labels = np.array(
            [[owner is action for action in actions] for _, owner in self._examples], np.float32
        )
        kernel = self._known @ self._known.T
        self._weights = np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel), dtype=np.float32), labels)

    def rank(self, words: Words, meaning: Vectors) -> list[tuple[Action, float, str]]:
        """Best first: each action, its score of about 0 to 1, and its nearest example."""
        nearness = np.einsum("ij,j->i", self._known, self._features(words, meaning))
        nearest = {self._examples[i][1]: self._examples[i][0] for i in np.argsort(nearness)}
        scored = zip(self._actions, nearness @ self._weights, strict=True)
        return sorted(((a, float(score), nearest[a]) for a, score in scored), key=lambda each: -each[1])

    def _features(self, words: Words, meaning: Vectors) -> Vectors:
        spelling = _spelling(words) * self._rarity
        stances = [words.stance(action.cue) for action in self._actions]
        cues = [
            stance >= (Stance.MENTIONED if action.has_effect else Stance.ASKED_ABOUT)
            for action, stance in zip(self._actions, stances, strict=True)
        ]
        ruled_out = any(
            s is Stance.RULED_OUT and a.has_effect for a, s in zip(self._actions, stances, strict=True)
        )
        marks = np.array([*cues, ruled_out, words.is_question, bool(words.order_ids)]) * _CUE_WEIGHT
        spelling /= np.linalg.norm(spelling) or 1
        return np.concatenate([meaning * _MEANING_WEIGHT, spelling, marks], dtype=np.float32)


def _as_typed(example: str) -> Words:
    return Words.of(re.sub("|".join(_STAND_INS), lambda kind: _STAND_INS[kind[0]], example))


def _spelling(words: Words) -> Vectors:
    parts = re.findall(r"\w+|[?%$*+]", re.sub(r"\d[\d.,]*", "0", generic(words.own)))
    parts = [part if part in _STAND_INS else part.lower() for part in parts]
    pairs = map(" ".join, pairwise(["^", *parts]))
    vector = np.zeros(_BUCKETS, np.float32)
    for term in (*parts, *(f"{part[:5]}-" for part in parts), *pairs):
        vector[zlib.crc32(term.encode()) % _BUCKETS] = 1
    return vector
