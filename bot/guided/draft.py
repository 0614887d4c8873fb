"""A reply for staff to send to the customer, from templates over a fresh look at the order."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from babel.dates import format_date

from bot.guided.action import Case
from bot.guided.subject import order_in_hand
from bot.guided.wording import paragraphs
from bot.locale import CHINESE, ENGLISH, language_of_question, say, speaking, spoken, worded
from bot.memory.records import Message, Note, StaffMessage
from bot.models.protocol import FOR_STAFF
from tools import OPERATIONS
from tools.lookups.views import NOT_SHIPPED, OrderView, ParcelView, ReturnView, ShipmentView
from tools.values.pasted import own_words
from tools.values.statuses import status_text

_NAMED_LANGUAGE = re.compile(
    r"\bin (?P<chinese>chinese|mandarin)\b|\bin (?P<english>english)\b|(?P<zh>中文|汉语)|(?P<en>英[文语])"
    r"|\bin (?:german|french|spanish|italian|dutch|portuguese|polish|swedish|danish|russian|turkish|arabic"
    r"|japanese|korean)\b|[德法日韩俄][文语]|西班牙[文语]",
    re.IGNORECASE,
)
# The order itself tells of its returns, its refunds and its cancellation.
_SHOWN_BY_THE_ORDER = re.compile(r"(?:return|exchange|replace|refund|complete|send)_|cancel_order")
_QUOTE_MARK = re.compile(r"^>+", re.MULTILINE)
_HEADER = re.compile(r"^ *(?:from|to|subject|date|file):.*", re.IGNORECASE | re.MULTILINE)


def draft_reply(case: Case, messages: Sequence[Message]) -> str:
    cards = [m.card for m in messages if isinstance(m, Note) and m.card and m.executed]
    worked_on = dict.fromkeys(filter(None, [*(card.order_id for card in cards), order_in_hand(case)]))
    if not (order_ids := case.request.order_ids or list(worked_on)) or "get_order" not in case.tools:
        return FOR_STAFF + say("Which order is the reply about? Ask again with its id.")
    if (chinese := _customer_reads_chinese(case, messages)) is None:
        return FOR_STAFF + say("With the local model I can draft in English and Chinese only.")
    tools = [tool for tool in ("get_order", "track_shipment") if tool in case.tools]
    steps = case.call_all([(tool, {"order_id": each}) for each in order_ids for tool in tools])
    if failed := [step for step in steps if step.tool == "get_order" and step.status != "ok"]:
        return FOR_STAFF + failed[0].refusal
    orders = [OrderView.model_validate(step.result) for step in steps if step.tool == "get_order"]
    shipments = [
        ShipmentView.model_validate(s.result) for s in steps if s.tool != "get_order" and s.status == "ok"
    ]
    meant = next((order for order in orders if order.order_id == order_in_hand(case)), orders[-1])
    orders = [order for order in orders if order.customer == meant.customer]
    with speaking(CHINESE if chinese else ENGLISH):
        news = []
        for order in orders:
            news.append(say("About order {order}:", order=order.order_id) if orders[1:] else "")
            done = [c.tool for c in cards if c.order_id == order.order_id and c.tool in OPERATIONS]
            done = [tool for tool in done if not _SHOWN_BY_THE_ORDER.match(tool)]
            news += [worded(OPERATIONS[tool].done.filled(order=order.order_id)) for tool in done]
            news += _news(order, [p for s in shipments if s.order_id == order.order_id for p in s.parcels])
        if any(card.tool.startswith("change_customer") for card in cards):
            news.append(say("Your details are updated."))
        return paragraphs(
            say("Hello,") if meant.gift else say("Hello {name},", name=meant.name),
            say(
                "Thank you for your message about order {order}.", order=", ".join(o.order_id for o in orders)
            ),
            *news,
            say("If you have any other questions, just reply to this message."),
        )


def _customer_reads_chinese(case: Case, messages: Sequence[Message]) -> bool | None:
    """As staff say, else as the customer wrote, else as staff write. None for a third language."""
    if named := _NAMED_LANGUAGE.search(case.request.typed):
        return named.lastgroup in ("chinese", "zh") if named.lastgroup else None
    chinese = case.request.is_chinese
    for message in reversed(messages):
        if isinstance(message, StaffMessage | Note):
            pasted = message.text.removeprefix(own_words(message.text))
            if words := _HEADER.sub("", _QUOTE_MARK.sub("", pasted)).strip():
                return language_of_question(words, reader=CHINESE if chinese else ENGLISH) == CHINESE
    return chinese


def _news(order: OrderView, parcels: Sequence[ParcelView]) -> Iterator[str]:
    """Of a gift, nothing about money: the reader may be its recipient."""
    if order.returns:
        yield from (_return_news(each, with_money=not order.gift) for each in order.returns)
    elif parcels and order.status != "cancelled":
        yield from map(_parcel_news, parcels)
    elif order.status == "cancelled":
        yield say("Your order has been cancelled.")
    elif order.status == "pending":
        yield say("We have your order, and it has not shipped yet.")
    else:
        yield say("The status of your order is: {status}.", status=status_text(order.status))
    for refund in () if order.gift else order.refunds:
        money = {"amount": refund.amount, "method": refund.destination}
        if refund.status == "settled":
            yield say("We have refunded {amount} to {method}.", **money)
        elif refund.status == "sent":
            yield say("A refund of {amount} to {method} is on its way.", **money)


def _return_news(case: ReturnView, *, with_money: bool) -> str:
    goods = {"kind": worded(status_text(case.kind)), "items": ", ".join(dict.fromkeys(case.items))}
    if case.stage == "requested":
        news = say("We have your {kind} request ({items}).", **goods)
    elif case.stage == NOT_SHIPPED:
        news = say("The goods for your {kind} ({items}) have not shipped yet.", **goods)
    elif case.is_open:
        news = say("The goods of your {kind} ({items}) are on their way back, or being checked.", **goods)
    elif case.kind in ("replacement", "exchange"):
        news = say("The new goods for your {kind} ({items}) have been sent.", **goods)
    else:
        news = say("Your {kind} ({items}) is complete.", **goods)
    is_owed = case.kind == "return" and case.stage in ("requested", "in transit")
    if with_money and is_owed and case.amount and case.destination:
        refund = say(
            "Once the goods are back with us, {amount} will go to {method}.",
            amount=case.amount,
            method=case.destination,
        )
        news += f" {refund}"
    return news


def _parcel_news(parcel: ParcelView) -> str:
    wordings = {
        "shipped": say("Your parcel has shipped."),
        "in transit": say("Your parcel is in transit."),
        "out for delivery": say("Your parcel is out for delivery."),
        "delayed": say("We are sorry that your parcel is delayed."),
        "lost": say("We are sorry: the carrier reports your parcel as lost."),
        "delivered": say("Your parcel has been delivered."),
    }
    other = say("The status of your parcel is: {status}.", status=status_text(parcel.status))
    sentences = [wordings.get(parcel.status, other)]
    if parcel.delivered_on:
        sentences = [say("Your parcel was delivered on {day}.", day=_in_words(parcel.delivered_on))]
    elif parcel.expected_on and parcel.status not in ("lost", "cancelled"):
        sentences.append(say("It is expected on {day}.", day=_in_words(parcel.expected_on)))
    if parcel.tracking_numbers:
        sentences.append(say("The tracking number is {number}.", number=", ".join(parcel.tracking_numbers)))
    return " ".join(sentences)


def _in_words(day: str) -> str:
    return format_date(date.fromisoformat(day), "long", spoken())
