"""Which items of an order staff mean. A small model gets this wrong half the time, so rules do it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby

from bot.guided.engine import Engine
from bot.guided.names import STOP_WORDS, is_in_name, name_words, singular, tokens
from bot.guided.wording import item_label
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
    r"|^\W*(?:no|not|without)(?= \w)"
    r"|(?:is|are|works?|'s) (?:fine|ok|okay|good|great)|loves|happy with"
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
_BOTH = pattern(r"both(?: (?:of them|items))?(?=\W*$)")
_NUMBERS = {"one": 1, "single": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_POSITIONS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "last": -1}
_DETERMINERS = frozenset(["the", "her", "his", "their", "my", "a", "an", "both"])
_COLOURS = frozenset(["black", "white", "red", "blue", "green", "yellow", "grey", "purple", "pink", "brown"])
_SIZES = {"small": "s", "medium": "m", "large": "l"}
_NOT_GOODS = pattern(
    r"label|rma|window|box|carrier|courier|warehouse|full|same|right|correct|fresh|free|payment|card|goods"
    r"|stuff"
    r"|shipment|delivery|recipient|way|post|mail|photos?"
)
_CHEAPER = pattern(r"cheap(?:er|est)?")
_DEARER = pattern(r"dearer|pricier|expensive")


class _Role(Enum):
    GOES = auto()
    STAYS = auto()
    REMARK = auto()  # "the lamp is broken": counts only if nothing is named outright


@dataclass(frozen=True)
class _Mention:
    fits: Sequence[ItemView]  # empty: a thing that is not in the order
    units: int | None = None

    def settled(self) -> dict[str, int] | None:
        available = sum(item.quantity for item in self.fits)
        if self.fits and (self.units == available or (self.units is None and available == 1)):
            return {item.item_id: item.quantity for item in self.fits}
        if len(self.fits) == 1 and self.units and self.units < available:
            return {self.fits[0].item_id: self.units}
        return None


@dataclass
class Selection:
    """Built up from the request, then from each answer or correction."""

    items: Sequence[ItemView]
    engine: Engine
    spent: Collection[str] = ()  # on their way back already, so not part of "everything"
    chosen: dict[str, int] = field(default_factory=dict)
    missed_something: bool = False
    _kept_something: bool = False
    _unclear: list[_Mention] = field(default_factory=list)

    @property
    def item_ids(self) -> list[str]:
        return list(Counter(self.chosen).elements())

    @property
    def is_blank(self) -> bool:
        return not (self.chosen or self._unclear or self._kept_something or self.missed_something)

    @property
    def undecided(self) -> Sequence[ItemView]:
        """Several items that fit the same words, or one whose quantity is open."""
        return self._unclear[0].fits if self._unclear else ()

    async def read(self, text: str, *, is_answer: bool = False) -> None:
        if is_answer and (clicked := [item for item in self.items if text.endswith(item_label(item))]):
            units = self._unclear.pop(0).units if self._unclear else None
            self.missed_something = False
            self._add(_Mention(clicked[:1], units))
            return
        parts = list(_parts(text))
        if is_answer and (settling := self._settling(text, parts)):
            self._unclear[:1] = []
            self.missed_something = False
            self._add(settling)
            return
        found = [(role, part, await self._mentions(part)) for role, part in parts]
        going = [m for role, _, mentions in found if role is _Role.GOES for m in mentions]
        staying = [m for role, _, mentions in found if role is _Role.STAYS for m in mentions]
        takes_all = any(
            role is _Role.GOES and not mentions and self._means_all(part) for role, part, mentions in found
        )
        if not going and not takes_all:
            going = [m for role, _, mentions in found if role is _Role.REMARK for m in mentions if m.fits]
        if going and _INSTEAD.search(text) and not _ALSO.search(text) and not staying:
            self.chosen = {}
        if going or takes_all:
            self._unclear.clear()
            self.missed_something = any(not mention.fits for mention in going)
        if takes_all:
            self.chosen = {
                item.item_id: item.quantity for item in self.items if item.item_id not in self.spent
            }
        self._kept_something |= any(mention.fits for mention in staying)
        for mention in staying:
            self._keep(mention, others=going)
        kept = {item.item_id for mention in staying if len(mention.fits) == 1 for item in mention.fits}
        for mention in going:
            if fits := [item for item in mention.fits if item.item_id not in kept] or mention.fits:
                self._add(_Mention(fits, mention.units))

    def _means_all(self, part: str) -> bool:
        units = sum(item.quantity for item in self.items)
        return bool(_EVERYTHING.search(part) or (_BOTH.search(part) and 2 in (units, len(self.items))))

    def _add(self, mention: _Mention) -> None:
        if settled := mention.settled():
            self.chosen |= settled
        elif mention.fits:
            self._unclear.append(mention)

    def _keep(self, mention: _Mention, others: Sequence[_Mention]) -> None:
        fits = [item for item in mention.fits if item.item_id in self.chosen]
        for item in fits:
            left = self.chosen.pop(item.item_id) - (mention.units or item.quantity)
            if left > 0 and len(fits) == 1:
                self.chosen[item.item_id] = left
        if len(fits) > 1 and not mention.settled() and not others:
            self._unclear.append(_Mention(fits))

    def _settling(self, text: str, parts: Sequence[tuple[_Role, str]]) -> _Mention | None:
        """An answer that points into the list we showed: "the blue one", "the second", "both", "2"."""
        shown, words = self.undecided or self.items, tokens(text)
        if any(is_in_name(w, name_words(i.name)) for i in self.items if i not in shown for w in words):
            return None
        positions = [_POSITIONS[word] for word in words if _POSITIONS.get(word, len(shown)) < len(shown)]
        if positions and not NEGATION.search(text):
            picked = [shown[position] for position in positions]
            return _Mention(picked, len(picked) if len(picked) > 1 else None)
        if not self._unclear or len(parts) != 1 or parts[0][0] is _Role.STAYS:
            return None
        if len(fits := narrowed(shown, text)) < len(shown):
            return _Mention(fits, self._unclear[0].units)
        if {"both", "all"} & set(words):
            return _Mention(shown, sum(item.quantity for item in shown))
        if len(shown) == 1 and (units := _number(words)):
            return _Mention(shown, units)
        return None

    async def _mentions(self, part: str) -> list[_Mention]:
        words = tokens(part)
        if by_id := [
            item for item in self.items if item.item_id.lower() in re.findall(r"[\w-]+", part.lower())
        ]:
            return [_Mention([item], _number(words)) for item in by_id]
        mentions, unknown = [], False
        for before, phrase in _phrases(words):
            if "with" in before[-2:] and not _STAYS.search(part):  # "doesn't pair with her phone"
                continue
            is_a_thing = not before or before[-1] in _DETERMINERS or _GOES_BACK.search(before[-1])
            fits = self._by_name(phrase) or (await self._by_meaning(phrase) if is_a_thing and self.engine.can_embed else [])
            if fits and not _contradicts(fits, phrase):
                fits = narrowed(fits, part)
                mentions.append(_Mention(fits, _units(before, phrase, words, fits)))
            elif before and before[-1] in _DETERMINERS and not {"to", "in", "at", "by"} & set(before[-2:]):
                unknown = unknown or bool(fits) or not _NOT_GOODS.search(" ".join(phrase))
        if not mentions and {"one", "ones"} & set(words):
            fits = narrowed(self.undecided or self.items, part)
            if len(fits) < len(self.undecided or self.items):
                return [_Mention(fits)]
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
    for index, part in enumerate(pieces := _BREAK.split(text)):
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
        elif index == len(pieces) - 1 and text.lower().startswith("not ") and joint.strip() == ",":
            role = _Role.GOES  # "not the red one, the blue one"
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


def units_named(text: str, item: ItemView) -> int | None:
    """How many of the item the text speaks of, if it says."""
    words = tokens(text)
    for before, phrase in _phrases(words):
        if named := [word for word in phrase if is_in_name(word, name_words(item.name))]:
            return _units(before, named, words, [item])
    return item.quantity if "both" in words else None


def narrowed(items: Sequence[ItemView], text: str) -> Sequence[ItemView]:
    """Those that best fit an option, a word of the name or the price in the text."""
    words = {word for word in tokens(re.sub(r"'\w+", "", text)) if word not in STOP_WORDS - {"s"}}
    words |= {_SIZES[word] for word in words if word in _SIZES and f"too {word}" not in text.lower()}

    def price(item: ItemView) -> float:
        return float(re.sub(r"[^\d.]", "", item.price).strip(".") or 0)

    def score(item: ItemView) -> int:
        prices = f"{item.price} {item.list_price or ''} {'' if price(item) else 'free'}".replace(",", "")
        described = tokens(" ".join([*item.options.values(), prices]))
        return len(words & set(described)) + sum(is_in_name(word, name_words(item.name)) for word in words)

    best = max(map(score, items), default=0)
    items = [item for item in items if score(item) == best]
    if _CHEAPER.search(text) or _DEARER.search(text):
        cheaper = _CHEAPER.search(text) or re.search(r"\b(?:less|least)\b", text)
        wanted = (min if cheaper else max)(map(price, items))
        return [item for item in items if price(item) == wanted]
    return items


def _contradicts(fits: Sequence[ItemView], phrase: Sequence[str]) -> bool:
    """Staff say "the red mug", and the order has a blue one."""
    colours = _COLOURS & {
        word for item in fits for word in tokens(" ".join([item.name, *item.options.values()]))
    }
    return bool(colours and _COLOURS & set(phrase) and not colours & set(phrase))
