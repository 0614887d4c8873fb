"""An amount must be given, or follow by arithmetic, and belong to what the reply pins it on."""

from collections import deque
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from bot.evidence.goods import Goods
from bot.evidence.money import Amount, amounts_in
from bot.evidence.prices import CENT, MOST_SUMS, MOST_UNITS, Prices, sums
from bot.evidence.prose import REACH, Prose, Sentence
from bot.evidence.sources import Evidence
from bot.evidence.text import NUMBER_IN_WORDS, pattern, whole_number
from bot.privacy.scrubbed import Scrubbed, fill

ROUNDING = Decimal("0.05")
MOST_OPERANDS = 8
NEAR = 50  # characters between an item's name and its price
# Past this many amounts that need a search, the rest must be given outright.
MOST_SEARCHES = 40

_ROUNDED_BEFORE = pattern(
    r"(?:\b(?:about|around|roughly|approx\S*|nearly|almost|close to|over|under|some)|[~≈约近]|大概) ?$"
)
_ROUNDED_AFTER = pattern(r"^ ?(?:or so|-?ish|左右|多)")
_COUNT = pattern(rf"(?<![\w$.,])(\d{{1,3}}|{NUMBER_IN_WORDS})(?![\w.,]\d|\d)")
_PERCENT = pattern(r"(\d{1,2}(?:\.\d{1,2})?) ?(?:%|percent)")
_FOR_WHAT_FOLLOWS = pattern(
    r"^(?: each)?(?: back)?(?: for| on)? (?!and |plus |or |with |so |but )[a-z][^,;.()$€£]*"
)
_ORDER_TOTAL = pattern(
    r"""
    (?:(?:\border(?:'s)?|\#\w+) (?:total(?:s|led)?|comes to|came to)
    |total (?:for|of) (?:the |this )?(?:order|\#\w+)
    |订单总[额价计]|订单金额)(?: is| was| of|[:为是])? ?$
    """
)
_THE_REFUND = pattern(
    r"(?:\brefund(?: amount| total)?(?: of| is| will be|:)|be refunded|退款(?:金额)?[:为是]?) ?$"
)


def unfounded_amount(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    stated = [
        (each, some)
        for each in prose.sentences
        if (some := [a for a in amounts_in(each.text) if a.is_certain])
    ]
    if not stated:
        return None
    audit = _Audit(evidence, [amount.value for _, amounts in stated for amount in amounts])
    for sentence, amounts in stated:
        since = 0
        for amount in amounts:
            written = sentence.text[amount.start : amount.end]
            following = found[0] if (found := _FOR_WHAT_FOLLOWS.match(sentence.after(amount.end))) else ""
            leading = sentence.text[max(since, amount.start - REACH) : amount.start]
            why = None
            if not audit.prices.has_currency(amount.value, amount.currency):
                why = fill("{} is not in the currency that the shop gave", prose.quote(written))
            elif not audit.is_founded(amount, sentence):
                why = fill(
                    "{} is not an amount that a tool or staff gave; use calculate for sums",
                    prose.quote(written),
                )
            elif audit.is_misplaced(amount, sentence, leading, following):
                why = fill("{} is not the amount that a tool gave for that", prose.quote(written))
            if why:
                return prose.objection(sentence.text, why)
            since = amount.end + (len(following) if audit.goods.named_in(following) else 0)
    return None


class _Audit:
    def __init__(self, evidence: Evidence, in_reply: list[Decimal]) -> None:
        self.prices = Prices(evidence)
        self.goods = Goods(evidence)
        self._evidence = evidence
        self._shown = [value for value in in_reply if value in self.prices.given][:MOST_OPERANDS]
        self._recent: deque[Decimal] = deque(maxlen=MOST_OPERANDS)
        self._searches = 0

    def is_founded(self, amount: Amount, sentence: Sentence) -> bool:
        value = amount.value
        is_founded = not value or value in self.prices.given or self._follows(amount, sentence)
        self._recent.append(value)
        return is_founded

    def is_misplaced(self, amount: Amount, sentence: Sentence, leading: str, following: str) -> bool:
        value, prices = amount.value, self.prices
        if not value or _is_rounded(amount, sentence) or value in prices.calculated:
            return False
        if _ORDER_TOTAL.search(leading) and value in prices.of_items and value not in prices.unattached:
            return not any(value in totals for totals in prices.totals.values())
        named = self.goods.named_in(following) or self.goods.named_in(leading[-NEAR:])
        if not named:
            on_cards = prices.on_fresh_cards
            is_a_price = value in prices.of_items and value not in prices.unattached
            return bool(on_cards and is_a_price and _THE_REFUND.search(leading))
        # Only what other items cost can be in the wrong place: any other amount is not said to be a price.
        if value not in prices.item_sums or value in prices.unattached or not all(map(self._costs, named)):
            return False
        everything = self.goods.named_in(sentence.before(amount.start) + sentence.after(amount.end))
        together = self._sums_of(everything) if len(everything) > 1 else set()
        own = self._sums_of(named).union(together, *map(self._costs, named))
        totals = {total for each in prices.totals.values() for total in each}
        units = [price for names in everything for price in self._unit_prices(names)][:20]
        return not (
            value in own | totals
            or any(total - value in own for total in totals)
            or any(one - other == value for one in units for other in units)
        )

    def _follows(self, amount: Amount, sentence: Sentence) -> bool:
        self._searches += 1
        if self._searches > MOST_SEARCHES:
            return False
        value, around = amount.value, sentence.before(amount.start) + " " + sentence.after(amount.end)
        if _is_rounded(amount, sentence) and value == int(value):
            exact = (*self.prices.given, *self.prices.calculated, *self._sums_of(self.goods.named_in(around)))
            if any(abs(each - value) <= max(each * ROUNDING, Decimal("0.5")) for each in exact):
                return True
        return any(value in candidates for candidates in self._arithmetic(value, around))

    def _arithmetic(self, value: Decimal, around: str) -> Iterable[set[Decimal]]:
        """What the amount could be, the likeliest first. No word has to announce a sum."""
        prices, shown = self.prices, {*self._shown, *self._recent}
        yield prices.calculated
        yield prices.item_sums
        yield sums(self._shown) | sums(self._recent)
        yield {abs(one - other) for one in shown for other in shown}
        counts = {whole_number(count) for count in _COUNT.findall(around)[:MOST_OPERANDS]}
        named = [price for names in self.goods.named_in(around) for price in self._unit_prices(names)]
        yield {count * price for count in counts for price in (*shown, *named)}
        yield prices.order_sums | prices.typed
        parts = self._sums_of(self.goods.named_in(around))
        yield parts
        yield {count * abs(a - b) for count in counts | {1, 2} for a in named[:20] for b in named[:20]}
        yield {value for part in parts | prices.given if part + value in prices.given}
        yield {value for part in parts | shown if value - part in prices.given}
        if value != int(value):  # among whole amounts, too many sums fit by chance
            yield {value for one in prices.given if value - one in prices.given}
            yield {value for each in prices.item_sums if each + value in prices.given}
        yield self._shares(around)

    def _shares(self, around: str) -> set[Decimal]:
        """A percentage of a given amount, and what is left without it."""
        rates = [Decimal(each) / 100 for each in _PERCENT.findall(around)[:2] or self._asked_percentages]
        shares = [share for rate in rates for share in (rate, 1 - rate)]
        return {
            (each * share).quantize(CENT, "ROUND_HALF_UP") for share in shares for each in self.prices.given
        }

    @cached_property
    def _asked_percentages(self) -> list[str]:
        return _PERCENT.findall(self._evidence.request)[:2]

    def _unit_prices(self, names: frozenset[str]) -> set[Decimal]:
        return {price for name in names for price in self.prices.of_item.get(name, ())}

    def _costs(self, names: frozenset[str], units: int = MOST_UNITS) -> set[Decimal]:
        return {price * count for price in self._unit_prices(names) for count in range(1, units + 1)}

    def _sums_of(self, named: list[frozenset[str]]) -> set[Decimal]:
        """With one unit or a few of each."""
        found = {Decimal(0)}
        for names in named[:MOST_OPERANDS]:
            costs = self._costs(names, units=3)
            if len(found) * len(costs) > MOST_SUMS:
                return self.prices.item_sums
            found = {each + cost for each in found for cost in costs}
        return found


def _is_rounded(amount: Amount, sentence: Sentence) -> bool:
    before = sentence.text[max(0, amount.start - 16) : amount.start]
    return bool(_ROUNDED_BEFORE.search(before) or _ROUNDED_AFTER.match(sentence.after(amount.end)))
