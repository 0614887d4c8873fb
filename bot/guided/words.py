"""Reads a staff message by rule: what it names, and whether it asks for, asks about or rules out a thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from bot.guided.chinese import HAN, in_english
from bot.guided.spelling import respelled
from tools import find_order_ids
from tools.values.pasted import split_pasted


def pattern(expression: str) -> re.Pattern[str]:
    """Whole words, in any case."""
    return re.compile(rf"(?<!\w)(?:{expression})(?!\w)", re.IGNORECASE)


class Stance(IntEnum):
    ABSENT = 0
    RULED_OUT = 1  # "don't cancel it"
    ASKED_ABOUT = 2  # "why did she cancel?"
    CONSIDERED = 3  # "can she cancel?", "she might cancel"
    MENTIONED = 4  # "all right by me to cancel"
    REQUESTED = 5  # "please cancel", "she wants to cancel"


NEGATION = pattern(
    r"not|no|never|nor|without|cannot|(?:do|does|did|is|are|was|wo|ca|should|would|has|have|must|need)n'?t"
    r"|rather than|instead of|hold off|avoid|undo|decided against|mind about"
)
PLACEHOLDER = re.compile(r"\[([A-Z_]+)_\d+\]")
PEOPLE = ("CUSTOMER", "EMAIL", "PHONE", "PERSON")

_LONGEST = 4000
_MENTION = re.compile(r"<[@#!][^>]*>")
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?]*")
_CLAUSE_BREAK = re.compile(
    # Fast typists leave out the comma in "not wanted, please cancel".
    r"[,;:]| [-–—] |\b(?:and|but|so|then|because|since)\b"
    r"|(?<!you)(?<!\bwe)(?<!\bi)(?<!not)(?<!n't) (?=please \w)|(?<=\w) (?=(?:can|could) you )",
    re.IGNORECASE,
)
_FILLER = r"(?:(?:please|kindly|just|also|now|ok|okay|yes|actually|hi|hey|go ahead|let'?s|order|quick)\W+)*"
_POLITE = r"(?:can|could|would|will) (?:you(?: mind)?|(?:we|i|someone)(?! still| even| not| actually)) "
_LEADS_TO_REQUEST = re.compile(
    rf"{_FILLER}(?:{_POLITE})?{_FILLER}"
    r"|.*\b(?:wants?|needs?|like|ask(?:s|ed|ing)?|have|has)(?: us| you)? to "
    r"|(?:the )?(?:customer|she|he|they|i|we|i'd) ",
    re.IGNORECASE,
)
_IS_POLITE = re.compile(rf"{_FILLER}{_POLITE}", re.IGNORECASE)
_ASKS = re.compile(
    rf"{_FILLER}(?:what|when|where|why|who|which|how|(?:do|have) (?:we|you|they|i)"
    r"|any|(?:is|are|was|were|has|did|does|can|could|should|may|will|would)"
    r"(?!'t| (?:be|go|like|not|to)\b))(?:'?s)?\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_FACT = pattern(r"why|when|who|where|did|was|were|has|already")
_CONDITION = pattern(r"if|unless")
_HEDGE = pattern(
    r"if|whether|might|may|maybe|perhaps|can|could|able|possible|allowed|eligible|too late|before|unless"
    r"|thinking|considering|wonder\w*|threat\w*|in case|how to"
)
_ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "last": -1}
_ORDINAL = pattern(rf"({'|'.join(_ORDINALS)})(?! (?:week|month|year|time|night))")


@dataclass(frozen=True)
class Clause:
    text: str
    in_question: bool

    def stance(self, cue: re.Pattern[str]) -> Stance:
        if not (found := cue.search(self.text)):
            return Stance.ABSENT
        before = self.text[: found.start()]
        if NEGATION.search(before) and not (self.in_question or _CONDITION.search(before)):
            return Stance.RULED_OUT
        if (NEGATION.search(before) and self.in_question) or _ASKS_FOR_A_FACT.search(before):
            return Stance.ASKED_ABOUT
        if self.in_question or _HEDGE.search(_IS_POLITE.sub("", before)):
            return Stance.CONSIDERED
        lead = PLACEHOLDER.sub("", without_order_ids(before)).lstrip(" -")
        return Stance.REQUESTED if _LEADS_TO_REQUEST.fullmatch(lead) else Stance.MENTIONED


@dataclass(frozen=True)
class Words:
    own: str
    pasted: str = ""  # somebody else's words: a source of ids and items, never of instructions
    typed: str = ""  # `own` before it was respelled or put into English
    clicked: bool = False

    @classmethod
    def of(cls, message: str) -> "Words":
        text = _MENTION.sub("", message[:_LONGEST]).translate(str.maketrans("’“”", '\'""'))
        typed, pasted = split_pasted(text)
        return cls(respelled(in_english(typed)), in_english(pasted), typed)

    @property
    def is_chinese(self) -> bool:
        return bool(HAN.search(self.typed))

    @property
    def text(self) -> str:
        return f"{self.own}\n{self.pasted}".strip()

    @property
    def order_ids(self) -> list[str]:
        return list(dict.fromkeys(find_order_ids(self.own) or find_order_ids(self.pasted)))

    @property
    def is_question(self) -> bool:
        return any(clause.in_question for clause in self.clauses())

    @property
    def ordinal(self) -> int | None:
        return _ORDINALS[found[1].lower()] if (found := _ORDINAL.search(self.own)) else None

    def placeholders(self, *kinds: str) -> list[str]:
        return list(dict.fromkeys(found[0] for found in PLACEHOLDER.finditer(self.text) if found[1] in kinds))

    def clauses(self) -> Sequence[Clause]:
        return _clauses(self.own)

    def stance(self, cue: re.Pattern[str]) -> Stance:
        return max((clause.stance(cue) for clause in self.clauses()), default=Stance.ABSENT)

    def rules_out(self, cue: re.Pattern[str]) -> bool:
        return self.stance(cue) is Stance.RULED_OUT


@lru_cache(maxsize=64)  # each action's cue is held against the same message
def _clauses(text: str) -> Sequence[Clause]:
    return [clause for sentence in _SENTENCE.findall(text) for clause in _clauses_of(sentence)]


def _clauses_of(sentence: str) -> Iterator[Clause]:
    parts = [part.strip() for part in _CLAUSE_BREAK.split(sentence) if part.strip()]
    polite = asking = False
    for number, part in enumerate(parts, 1):
        opening = without_order_ids(part).lstrip() if part.startswith("#") else part
        if _IS_POLITE.match(opening):
            polite, asking = True, False
        elif _ASKS.match(part):
            asking = True
        elif part.lower().startswith("please") or parts[0].lower().startswith("where"):
            asking = False
        marked = "?" in sentence and not polite and number == len(parts)
        yield Clause(part, asking or marked)


def without_order_ids(text: str, stand_in: str = "") -> str:
    if not (ids := find_order_ids(text)):
        return text
    names = "|".join(re.escape(each[1:]) for each in sorted(ids, key=len, reverse=True))
    return re.sub(rf"(?ai)#?(?<![a-z0-9])(?:{names})(?![a-z0-9])", stand_in, text)
