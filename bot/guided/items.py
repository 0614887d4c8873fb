"""Which items of an order staff mean. A small model gets this wrong half the time, so rules do it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from bot.guided.engine import Engine
from bot.guided.names import STOP_WORDS, is_in_name, name_words, singular, tokens
from bot.guided.words import NEGATION, pattern
from tools.lookups.views import ItemView

# "socks" and "Running Shoes" score 0.65, "bag" and "Backpack" 0.69.
_ALIKE = 0.67
_CLEAR_LEAD = 0.1

_BREAK = re.compile(
    r"(\.(?!\d)|[,;:!?\n&+]| [-–—] |\b(?:and|plus|(?:along|together) with|as well as|but|because|since|so"
    r"|except(?: for)?|apart from|other than|besides|minus|instead of|rather than)\b"
    r"|(?=\bnot (?:the|her|his|their)\b)"
    # A second verb with no comma before it: "keep the lamp return the mug".
    r"|(?<=\w\w\w )(?<!not |she |ver )(?=(?:keep|keeping|return)\b))",
    re.IGNORECASE,
)
_FLIPS = pattern(r"except|apart from|other than|besides|minus|instead of|rather than")
_GOES_BACK = pattern(r"return\w*|back|refund\w*|rma|add|replace|re-?send|re-?ship")
_STAYS = pattern(
    r"keep\w*|kept|stays?|remove|drop|leave|skip|forget|take (?:\w+ ){0,3}(?:off|out)"
    r"|^\W*(?:no|not|without)(?= \w)|(?:is|are|works?|'s) (?:fine|ok|okay|good|great)|loves|happy with"
)
_REMARK = pattern(
    r"is|are|was|were|has|have|had|does\w*|did\w*|don't|won't|isn't|it's|she|he|they|arrived|came|check"
)
_ALSO = pattern(r"too(?! \w)|also|as well|add|plus|^\W*and")
_INSTEAD = pattern(r"only|just|instead|meant|actually|rather|^\W*no")
_EVERYTHING = pattern(
    r"everything|the rest|the lot|(?:whole|entire|full) (?:order|thing|lot)|every item|(?:it|them) all"
    r"|all of (?:#?[a-z]*\d{3,}|(?:\w+ )?order)"
    r"|all(?: (?:of )?(?:the |her |his |their )?(?:\w+ )?(?:items|things|products)| of (?:it|them)|(?=\W*$))"
)
_NUMBERS = {"one": 1, "single": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_DETERMINERS = frozenset(["the", "her", "his", "their", "my", "a", "an", "both"])
_COLOURS = frozenset(["black", "white", "red", "blue", "green", "yellow", "grey", "purple", "pink", "brown"])
_SIZES = {"small": "s", "medium": "m", "large": "l"}
_NOT_GOODS = pattern(
    r"label|rma|window|box|carrier|courier|warehouse|full|same|right|correct|fresh|free|payment|card|goods"
    r"|stuff|shipment|delivery|recipient|way|post|mail|photos?"
)


class _Role(Enum):
    GOES = auto()
    STAYS = auto()
    REMARK = auto()  # "the lamp is broken": counts only if nothing is named outright


@dataclass(frozen=True)
class _Mention:
    fits: Sequence[ItemView]  # empty: a thing that is not in the order
    units: int | None = None

    def settled(self) -> dict[str, int]:
        available = sum(item.quantity for item in self.fits)
        if self.units == available or (self.units is None and available == 1):
            return {item.item_id: item.quantity for item in self.fits}
        if len(self.fits) == 1 and self.units and self.units < available:
            return {self.fits[0].item_id: self.units}
        return {}


@dataclass
class Selection:
    """Built up from the request, then from each answer or correction."""

    items: Sequence[ItemView]
    engine: Engine
    everything: Counter[str]  # without what is on its way back already
    chosen: Counter[str]
    missed_something: bool = False
    is_unclear: bool = False  # several items fit the same words, or a quantity is open

    async def read(self, text: str) -> None:
        found = [(role, part, await self._mentions(part)) for role, part in _parts(text)]
        going, staying, remarked = ([m for r, _, each in found if r is role for m in each] for role in _Role)
        if any(role is _Role.GOES and not each and _EVERYTHING.search(part) for role, part, each in found):
            self.chosen, self.missed_something = self.everything.copy(), False
        elif going := going or [mention for mention in remarked if mention.fits]:
            self.missed_something = False
            if _INSTEAD.search(text) and not _ALSO.search(text) and not staying:
                self.chosen = Counter()
        for mention in going:
            self.chosen |= Counter(mention.settled())
            self.missed_something |= not mention.fits
        for mention in staying:
            self.chosen -= Counter(mention.settled())
        self.is_unclear = any(mention.fits and not mention.settled() for mention in [*going, *staying])
        self.is_unclear |= any(mention.fits for mention in staying) and not self.chosen
        self.is_unclear |= len(self.chosen) > 1 and any(mention in remarked for mention in going)

    async def _mentions(self, part: str) -> list[_Mention]:
        words, mentions, unknown = tokens(part), [], False
        for before, phrase in _phrases(words):
            if "with" in before[-2:] and not _STAYS.search(part):  # "doesn't pair with her phone"
                continue
            is_a_thing = not before or before[-1] in _DETERMINERS or _GOES_BACK.search(before[-1])
            fits = self._by_name(phrase) or (await self._by_meaning(phrase) if is_a_thing else [])
            if fits and not _contradicts(fits, phrase):
                fits = narrowed(fits, part)
                mentions.append(_Mention(fits, _units(before, phrase, words, fits)))
            elif before and before[-1] in _DETERMINERS and not {"to", "in", "at", "by"} & set(before[-2:]):
                unknown = unknown or bool(fits) or not _NOT_GOODS.search(" ".join(phrase))
        return mentions or ([_Mention([])] if unknown else [])

    def _by_name(self, phrase: Sequence[str]) -> Sequence[ItemView]:
        def score(item: ItemView) -> tuple[int, bool]:
            name = name_words(item.name)
            hits = [index for index, word in enumerate(phrase) if is_in_name(word, name)]
            has_noun = any(is_in_name(word, name[-1:]) or word == "".join(name) for word in phrase)
            described = set(tokens(" ".join(item.options.values())))
            # "electric kettle" is not the Electric Toothbrush.
            if not hits or (not has_noun and set(phrase[hits[-1] + 1 :]) - described):
                return 0, False
            return len(hits), has_noun

        best = max(map(score, self.items), default=(0, False))
        return [item for item in self.items if best[0] and score(item) == best]

    async def _by_meaning(self, phrase: Sequence[str]) -> list[ItemView]:
        if not self.engine.can_embed:
            return []
        wanted, *names = await self.engine.embed([" ".join(phrase), *(item.name for item in self.items)])
        scores = [sum(a * b for a, b in zip(wanted, name, strict=True)) for name in names]
        if max(scores, default=0) < _ALIKE:
            return []
        return [
            item for item, score in zip(self.items, scores, strict=True) if score > max(scores) - _CLEAR_LEAD
        ]


def _parts(text: str) -> Iterator[tuple[_Role, str]]:
    """A bare list entry takes the role of the part before it; "except" turns it round."""
    role, joint, previous = _Role.GOES, "", ""
    for index, part in enumerate(_BREAK.split(text)):
        if index % 2:
            joint += f" {part}"
            continue
        if not part.strip():
            continue
        goes, stays = _GOES_BACK.search(part), _STAYS.search(part)
        if _FLIPS.search(joint) or ("but" in joint.lower() and _EVERYTHING.search(previous) and not goes):
            role = _Role.GOES if role is _Role.STAYS else _Role.STAYS
        elif stays:
            role = _Role.GOES if NEGATION.search(part[: stays.start()]) else _Role.STAYS
        elif goes:
            role = _Role.STAYS if NEGATION.search(part[: goes.start()]) else _Role.GOES
        elif _ALSO.search(part) and role is not _Role.STAYS:
            role = _Role.GOES
        elif _REMARK.search(part) or re.search("because|since", joint):
            role = _Role.REMARK
        elif _INSTEAD.search(part) or re.search(r"[.;!?\n]|but", joint):
            role = _Role.GOES if _INSTEAD.search(part) else _Role.REMARK
        yield role, part
        joint, previous = "", part


def _phrases(words: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of words that could name a thing, with the small words before it."""
    before: list[str] = []
    for is_small, run in groupby(words, lambda word: word in STOP_WORDS or bool(_number([word]))):
        if is_small:
            before = list(run)
        else:
            yield before, list(run)


def _number(words: Sequence[str]) -> int | None:
    for word in words:
        if word in _NUMBERS:
            return _NUMBERS[word]
        if digits := re.fullmatch(r"(\d{1,2})x?|x(\d{1,2})", word):
            return int(digits[1] or digits[2])
    return None


def _units(before: list[str], phrase: list[str], words: list[str], fits: Sequence[ItemView]) -> int | None:
    if units := _number(before):
        return units
    # A name such as "Headphones" is plural already, and says nothing about how many.
    in_names = {word for item in fits for word in tokens(item.name)}
    plural = singular(phrase[-1]) != phrase[-1] and singular(phrase[-1]) in in_names
    one_product = len({item.name for item in fits}) == 1
    if {"both", "all"} & set(words) or (plural and (one_product or len(fits) == 2)):
        return sum(item.quantity for item in fits)
    return None


def narrowed(items: Sequence[ItemView], text: str) -> Sequence[ItemView]:
    """Those that best fit an option or a word of the name in the text."""
    words = {word for word in tokens(re.sub(r"'\w+", "", text)) if word not in STOP_WORDS - {"s"}}
    words |= {_SIZES[word] for word in words if word in _SIZES and f"too {word}" not in text.lower()}

    def score(item: ItemView) -> int:
        described = tokens(" ".join(item.options.values()))
        return len(words & set(described)) + sum(is_in_name(word, name_words(item.name)) for word in words)

    return [item for item in items if score(item) == max(map(score, items))]


def _contradicts(fits: Sequence[ItemView], phrase: Sequence[str]) -> bool:
    """Staff say "the red mug", and the order has a blue one."""
    colours = _COLOURS & {
        word for item in fits for word in tokens(" ".join([item.name, *item.options.values()]))
    }
    return bool(colours and _COLOURS & set(phrase) and not colours & set(phrase))
