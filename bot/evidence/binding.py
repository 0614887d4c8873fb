"""A value that the shop gave for one order may not be given for another. No word is read for this."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from bot.evidence.calendar import Day, dates_in, day_of
from bot.evidence.ids import ids_in, known_ids
from bot.evidence.money import amounts_in, values_in
from bot.evidence.prices import Prices, sums
from bot.evidence.prose import Prose, Sentence
from bot.evidence.sources import Evidence, order_id_of, strings
from bot.evidence.text import pattern, plain
from bot.evidence.timeline import Timeline
from bot.privacy.scrubbed import Scrubbed, fill
from tools.values.order_ids import find_order_ids

MOST_VALUES = 60

# A bracket that only names an order, as in "the kettle (order #1) cost $5", does not end the clause.
_CLAUSE = pattern(r"(?:\((?:[^\W\d]+ )?#?[a-z]*\d{3,}\)|[^,;、()]|,(?=\d))+")
_Place = tuple[int, int]


def misbound_value(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    if len(evidence.order_ids) < 2:
        return None
    holdings = _Holdings(evidence)
    for sentence in prose.own_sentences:
        values = sorted(holdings.owners_in(sentence.text), key=lambda each: each[0])[:MOST_VALUES]
        places = [place for place, _, _ in values]
        for place, owners, is_id in values:
            meant = set(_meant(sentence, place, places))
            if not meant and not sentence.id_lists and (is_id or sentence.text.startswith(("-", "•"))):
                meant = set(sentence.orders_at(*place, evidence.requested_orders))
            if owners and meant and not meant & owners and meant <= holdings.texts.keys():
                written = prose.quote(sentence.text[slice(*place)])
                return prose.objection(
                    sentence.text, fill("{} belongs to another order; name the order that it is of", written)
                )
    return None


def _meant(sentence: Sentence, place: _Place, places: list[_Place]) -> tuple[str, ...]:
    """The orders that a value is said of, going by where their ids stand."""
    clauses = (each.span() for each in _CLAUSE.finditer(sentence.text))
    start, end = next(each for each in clauses if each[1] > place[0])
    lists = [each for each in sentence.id_lists if each[0] < end and each[1] > start]
    if not lists:
        # "#1 (delivered, $5)" goes on about its order, but "#1 is $5, the other $7" does not.
        if len(sentence.id_lists) == 1:
            is_an_entry = not any(map(str.isalpha, sentence.text[: sentence.id_lists[0][0]]))
            return sentence.orders_at(*place, []) if is_an_entry else ()
        return tuple(order_id for *_, ids in sentence.id_lists for order_id in ids)
    inside = [at for at, _ in places if start <= at < end]
    before = [ids for at, _, ids in lists if at < place[0]][-1:]
    after = [ids for at, _, ids in lists if at > place[0]][:1]
    if inside[0] > lists[0][0] and inside[-1] > lists[-1][0]:
        return before[0]
    if inside[0] < lists[0][0] and inside[-1] < lists[-1][0]:
        return after[0]
    return tuple(order_id for ids in before + after for order_id in ids)


class _Holdings:
    """What tools said of each order, and what was said of none."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        parts: dict[str | None, list[str]] = defaultdict(list, {None: [evidence.from_people]})
        for result in evidence.results:
            # A card's money stands beside the record that names its order.
            owner = result.order_id if result.status == "pending" else None
            for order_id, text in _owned(result.body, owner):
                parts[order_id].append(text)
        self._free = plain("\n".join(parts.pop(None)))
        self.texts = {str(order_id): plain("\n".join(each)) for order_id, each in parts.items()}

    def owners_in(self, text: str) -> Iterator[tuple[_Place, set[str], bool]]:
        """Each value's place, the orders that have it, and whether it is an id."""
        for found, key in ids_in(text):
            if not find_order_ids(found[0]) and f"#{found[0].upper()}" not in self.texts:
                owners = {order_id for order_id, ids in self._ids.items() if key in ids}
                yield found.span(), _orders(owners), True
        for amount in amounts_in(text):
            owners = {order_id for order_id, values in self._amounts.items() if amount.value in values}
            if owners and None not in owners:
                owners |= {each for each in self.texts if amount.value in self._follows(each)}
            yield (amount.start, amount.end), _orders(owners), False
        for found, readings in dates_in(text):
            owners = {o for o, days in self._days.items() if any(r.fits(d) for r in readings for d in days)}
            yield found.span(), _orders(owners), False

    @property
    def _all(self) -> list[tuple[str | None, str]]:
        return [(None, self._free), *self.texts.items()]

    @cached_property
    def _ids(self) -> dict[str | None, set[str]]:
        return {order_id: known_ids(text.lower()) for order_id, text in self._all}

    @cached_property
    def _amounts(self) -> dict[str | None, set[Decimal]]:
        amounts = {order_id: values_in(text) for order_id, text in self._all}
        amounts[None] |= Prices(self._evidence).calculated | {Decimal(0)}
        return amounts

    @cached_property
    def _days(self) -> dict[str | None, list[Day]]:
        timeline = Timeline(self._evidence)
        days = {o: [day for _, each in dates_in(text) for day in each] for o, text in self._all}
        days[None] += map(day_of, (timeline.today, *timeline.deadlines))
        return days

    def _follows(self, order_id: str) -> set[Decimal]:
        own = sorted(self._amounts[order_id])[:MOST_VALUES]
        return sums(own[:8]) | {high - low for low, high in combinations(own, 2)} | {2 * each for each in own}


def _orders(owners: set[str | None]) -> set[str]:
    """A value that was also given apart from any order is bound to none."""
    return set() if None in owners else set(filter(None, owners))


def _owned(value: object, order_id: str | None) -> Iterator[tuple[str | None, str]]:
    if isinstance(value, dict):
        order_id, value = order_id_of(value) or order_id, list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _owned(each, order_id)
    else:
        yield from ((order_id, text) for text in strings(value))
