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
from tools import find_order_ids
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
    case: Case,
    order: OrderView,
    on_the_card: Sequence[str] = (),
    *,
    or_everything: bool = False,
    or_none: bool = False,
) -> list[str]:
    """`or_everything` is for a lost parcel, where naming no item means all of them."""
    items = merged(order.items)
    returned = Counter(item_id for earlier in order.returns for item_id in earlier.item_ids)
    spent = [item.item_id for item in items if returned[item.item_id] >= item.quantity]
    selection = Selection(items, case.engine, spent, chosen=dict(Counter(on_the_card)))
    for said in case.said:
        is_answer = said.answers in (Question.ITEMS, Question.QUANTITY) or said.words.clicked
        await selection.read(ABOUT_MONEY.sub(" ", _about(order, said.words)), is_answer=is_answer)
    for text in _other_sources(case):
        if selection.is_blank:
            await selection.read(text)
            selection.missed_something = False

    if selection.is_blank and not on_the_card and (or_everything or sum(i.quantity for i in items) == 1):
        await selection.read("everything")
    if or_none:
        return selection.item_ids
    if len(unclear := selection.undecided) == 1:
        has = say("{order} has {item}.", order=order.order_id, item=item_line(unclear[0]))
        counts = [str(count + 1) for count in range(unclear[0].quantity)]
        case.ask(Question.QUANTITY, before=has, answers=counts, order_id=order.order_id)
    if unclear:
        _ask_which(case, order, unclear, say("More than one item fits."))
    if selection.missed_something:
        problem = say("I could not match all of that to the items of {order}.", order=order.order_id)
        _ask_which(case, order, items, problem)
    if not selection.chosen:
        _ask_which(case, order, items, "" if order.status == "delivered" else status_line(order))
    return selection.item_ids


def _ask_which(case: Case, order: OrderView, items: Sequence[ItemView], why: str) -> None:
    answers = [item_label(item) for item in items]
    if len(items) == len(merged(order.items)) > 1:
        answers.append("everything")
    listed = bullets(map(item_line, items))
    case.ask(Question.ITEMS, before=why, after=listed, answers=answers, order_id=order.order_id)


def _about(order: OrderView, words: Words) -> str:
    """Without the clauses on other orders, whose items this one may hold too."""
    if len(words.order_ids) < 2:
        return words.own
    others = set(words.order_ids) - {order.order_id}
    return ", ".join(
        clause.text for clause in words.clauses() if not others & set(find_order_ids(clause.text))
    )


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
