"""Goods that were damaged, missing or lost: sent again or refunded, with nothing coming back."""

import re
from dataclasses import replace

from bot.guided.action import Action, Case
from bot.guided.actions.cancellation import CANCEL
from bot.guided.actions.completion import COMPLETE
from bot.guided.actions.forms import GOODWILL, REMOVE, SHIPPING
from bot.guided.actions.returns import RETURN
from bot.guided.goods import which_items
from bot.guided.methods import refund_destination
from bot.guided.questions import ABOUT_AN_ORDER, ABOUT_ITEMS, Question
from bot.guided.reasons import FAULT, LOST
from bot.guided.subject import which_order
from bot.guided.wording import status_line
from bot.guided.words import pattern
from bot.locale import say
from tools.lookups.views import OrderView, ShipmentView
from tools.values.text import _

_SHIPPED = ("delivered", "shipped")
_A_FIGURE = re.compile(
    r"[$€£%]|\b(?:dollars|percent|half|partial)\b|refund (?:\w+ )?\d+\b(?! ?x)", re.IGNORECASE
)
_NOTHING_COMES_BACK = pattern(r"(?:no|without(?: a)?) return|keep (?:it|them)|no need to (?:return|send)")


def _fault(case: Case, order: OrderView) -> str | None:
    """From staff's words, now or just before, or from the carrier."""
    if answer := case.answer_to(Question.REASON):
        return answer.typed[:200]
    just_before = [turn.words.text for turn in case.earlier[-1:] if not case.request.order_ids]
    if found := FAULT.search("\n".join([case.text, *just_before])):
        return found[0]
    if order.status == "shipped" and "track_shipment" in case.tools:
        shipment = case.read(ShipmentView, "track_shipment", order_id=order.order_id)
        return "lost" if any(parcel.status == "lost" for parcel in shipment.parcels) else None
    return None


async def _claimed(case: Case, order: OrderView, fault: str | None) -> dict[str, object]:
    item_ids = await which_items(case, order, or_everything=bool(fault and LOST.search(fault)))
    if not fault:
        case.ask(Question.REASON, after=say("That is for goods that were damaged, wrong or lost."))
    return {"order_id": order.order_id, "item_ids": item_ids, "reason": fault}


async def _replace(case: Case) -> str:
    order = which_order(case, likely=_SHIPPED)
    return case.propose("replace_items", **await _claimed(case, order, _fault(case, order)))


async def _refund(case: Case) -> str:
    """What "refund it" takes depends on where the goods are."""
    if _A_FIGURE.search(case.request.own) or (SHIPPING.search(case.text) and not FAULT.search(case.text)):
        return await GOODWILL.run(replace(case, action=GOODWILL, doubts=[REFUND]))
    order = which_order(case, likely=_SHIPPED)
    if order.status.startswith("pending"):
        case.offer(
            CANCEL,
            *([REMOVE] if case.among_others else []),
            before=status_line(order),
            order_id=order.order_id,
        )
    if not (fault := _fault(case, order)) and not _NOTHING_COMES_BACK.search(case.text):
        if any(each.is_open for each in order.returns):
            case.offer(COMPLETE, RETURN, before=status_line(order), order_id=order.order_id)
        if order.status == "delivered":
            return await RETURN.run(replace(case, action=RETURN))
    claim = await _claimed(case, order, fault)
    return case.propose("refund_items", **claim, payment_method_id=refund_destination(case, order))


async def _offer_remedies(case: Case) -> str:
    order = which_order(case, likely=_SHIPPED)
    remedies = [REPLACE, REFUND] if LOST.search(case.text) else [REPLACE, REFUND, RETURN]
    before = f"{status_line(order)} {say('I can send the goods again or refund them.')}"
    case.offer(*remedies, before=before, order_id=order.order_id)


REPLACE = Action(
    name="replace",
    meaning="send the same item again because it was damaged or lost",
    kind="write",
    tools=("replace_items",),
    deed=_("send a replacement"),
    verb=_("resend items from"),
    fate=_("be sent again"),
    topic=_("Damage and loss"),
    asks=(*ABOUT_ITEMS, Question.REASON),
    covers=("track",),
    cue=pattern(
        r"replace|^replacement|re-?send|re-?ship|(?:send|ship) (?:\S+ ){1,4}again"
        r"|(?:send|ship|get|wants?|needs?|like|issue|arrange) (?:\S+ ){0,2}"
        r"(?:another(?! (?:card|address|size|colou?r|order))|(?:a )?(?:new|fresh) (?:ones?|pair)"
        r"|replacements?)|(?:send|ship) (?:\S+ ){0,2}a new(?! (?:address|order|card))|(?:wants?"
        r"|needs?) (?:\S+ ){0,3}replaced"
    ),
    run=_replace,
)

REFUND = Action(
    name="refund",
    meaning="give the money back for damaged, missing or lost items",
    kind="write",
    tools=("refund_items", "return_items"),
    deed=_("refund without a return"),
    verb=_("refund"),
    fate=_("be refunded"),
    asks=(*ABOUT_ITEMS, Question.REASON),
    covers=("track", "payment"),
    cue=pattern(
        r"(?:wants?|needs?|like|issue|give|process|do) (?:\w+ )?(?:a (?:full )?refund|(?:\w+ )?money back)"
        r"|(?<!the )(?<!her )(?<!his )(?<!their )(?<!\ba )(?<!\bmy )(?<!\bon )(?<!any )(?<!about )refund"
        r"(?! (?:status|policy|update|eta|yet|time|rules?|been|gone|went|come|arrived?|paid|sent"
        r"|for \S+\W*$))|reimburse|^money back|(?:wants?|needs?) (?:\S+ ){0,3}refunded"
    ),
    run=_refund,
)

REPORT = Action(
    name="fault",
    meaning="says that an item is damaged or missing, and asks for nothing",
    kind="talk",
    deed=_("look into the damage"),
    verb=_("check the goods of"),
    asks=ABOUT_AN_ORDER,
    cue=pattern(r"what (?:can|do|should) (?:we|i) do"),
    run=_offer_remedies,
)
