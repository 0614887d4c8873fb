"""Which items a request is about, asking until that is clear."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bot.guided.action import Case, Interruption
from bot.guided.items import Selection
from bot.guided.methods import ABOUT_MONEY
from bot.guided.questions import Question
from bot.guided.wording import bullets, item_label, item_line, status_line
from bot.guided.words import Stance, Words, pattern
from bot.locale import say
from bot.models.protocol import Reply
from tools.lookups.views import ItemView, OrderView

_EXCEPTION = pattern(r"(?<!no )exception|anyway|override|regardless")
_PRONOUN = pattern(r"it|them|those|these|that|they|another|one")


def asks_for_an_exception(*messages: Words) -> bool:
    return any(words.stance(_EXCEPTION) > Stance.RULED_OUT for words in messages)


def with_offer_of_exception(case: Case, order: OrderView, refusal: str) -> str:
    if not case.among_others and any(
        step.suggests == "exception" and step.refusal == refusal for step in case.steps
    ):
        raise Interruption(Reply(refusal, choices=[case.action.button(order.order_id, "as an exception")]))
    return refusal


async def which_items(
    case: Case, order: OrderView, on_the_card: Sequence[str] = (), *, or_everything: bool = False
) -> list[str]:
    """`or_everything` is for a lost parcel, where naming no item means all of them."""
    items = merged(order.items)
    everything = Counter({item.item_id: item.quantity for item in items})
    everything -= Counter(item_id for earlier in order.returns for item_id in earlier.item_ids)
    found = Selection(items, case.engine, everything, Counter(on_the_card))
    for said in case.said:
        if clicked := [i for i in items if said.words.clicked and said.words.own.endswith(item_label(i))]:
            found.chosen[clicked[0].item_id] = 1
            found.missed_something, found.is_unclear = False, clicked[0].quantity > 1
        else:
            await found.read(ABOUT_MONEY.sub(" ", said.words.own))
    for text in _other_sources(case):
        if not (found.chosen or found.is_unclear or found.missed_something):
            await found.read(text)
            found.missed_something = False
    if found.is_unclear:
        case.form(order.order_id, item_ids=list(found.chosen.elements()))
    if not (found.chosen or found.missed_something) and (or_everything or everything.total() == 1):
        found.chosen = everything
    if found.missed_something or not found.chosen:
        why = "" if order.status == "delivered" else status_line(order)
        if found.missed_something:
            why = say("I could not match all of that to the items of {order}.", order=order.order_id)
        answers = [*map(item_label, items), *(["everything"] if items[1:] else [])]
        listed = bullets(map(item_line, items))
        case.ask(Question.ITEMS, before=why, after=listed, answers=answers, order_id=order.order_id)
    return list(found.chosen.elements())


def _other_sources(case: Case) -> Iterator[str]:
    """Where the items may be named, if staff's own words name none."""
    request = case.said[0].words
    if request.pasted:
        yield request.pasted
    if _PRONOUN.search(request.own) and not request.order_ids and case.earlier:
        yield case.earlier[-1].words.text


def merged(items: Sequence[ItemView]) -> list[ItemView]:
    """Some shops list each unit on a line of its own."""
    by_id: dict[str, ItemView] = {}
    for item in items:
        units = item.quantity + (by_id[item.item_id].quantity if item.item_id in by_id else 0)
        by_id[item.item_id] = item.model_copy(update={"quantity": units})
    return list(by_id.values())
