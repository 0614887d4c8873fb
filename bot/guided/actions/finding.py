import re

from bot.guided.action import UNNAMED, Action, Case
from bot.guided.wording import bullets, paragraphs
from bot.guided.words import pattern
from bot.locale import say, worded
from tools.lookups.finding import STATUSES, FoundOrder, FoundView
from tools.lookups.tracking import possible_tracking_numbers
from tools.values.numerals import with_digits
from tools.values.statuses import status_text
from tools.values.text import _

_CARRIER = pattern(r"ups|usps|fedex|dhl|dpd|gls|royal mail")
_SPAN = pattern(r"(\d{1,3}|an?) (day|week)s?")
_STALLED = pattern(r"stall\w*|stuck|mov(?:e|ed|ing|ement)|scan\w*")


def search_named(case: Case) -> dict[str, object]:
    text = with_digits(case.request.own.lower())
    query: dict[str, object] = {"tracking_number": next(iter(possible_tracking_numbers(case.text)), None)}
    query["status"] = "stalled" if _STALLED.search(text) else next((s for s in STATUSES if s in text), None)
    query["carrier"] = carrier[0] if (carrier := _CARRIER.search(text)) else None
    if query["status"] == "stalled" and (span := _SPAN.search(text)):
        query["stalled_days"] = (int(span[1]) if span[1].isdigit() else 1) * (7 if span[2] == "week" else 1)
    if product := re.search(r"\b(?:with|contain\w*|includ\w*) (?:the|an?) ([a-z' -]+)", text):
        query["product"] = product[1]
    return query


async def _find(case: Case) -> str:
    found = case.read(FoundView, "find_orders", **search_named(case))
    return paragraphs(
        say("Orders found: {count}.", count=found.count),
        bullets(map(_line, [found.order] if found.order else found.orders)),
        ", ".join(found.other_order_ids),
    )


def _line(order: FoundOrder) -> str:
    stalled = order.stalled_days and say("no scan for {days} days", days=order.stalled_days)
    status = worded(status_text(order.parcel_status or order.status))
    facts = [status, order.total, order.carrier, *order.tracking_numbers, stalled]
    return f"**{order.order_id}**: " + ", ".join(each for each in facts if each)


FIND = Action(
    name="search",
    meaning="list the orders or parcels that have a status, a carrier or a product",
    kind="read",
    tools=("find_orders",),
    topic=_("Searching orders"),
    cue=UNNAMED,
    run=_find,
)
