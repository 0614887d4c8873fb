from bot.guided.action import Action, Case
from bot.guided.goods import asks_for_an_exception, which_items, with_offer_of_exception
from bot.guided.methods import ABOUT_MONEY, refund_destination
from bot.guided.names import names_any
from bot.guided.questions import ABOUT_ITEMS
from bot.guided.reasons import DISLIKE, FAULT
from bot.guided.subject import which_order
from bot.guided.thread import Step, Turn
from bot.guided.words import Stance, Words, pattern
from tools.lookups.views import OrderView
from tools.values.text import _

_TOOL = "return_items"
_AMENDS = pattern(
    r"too|also|as well|add|plus|instead|only|just|keep\w*|remove|drop|without|meant|actually|not the|^and"
    r"|take (?:\w+ ){1,3}(?:off|out)|make (?:it|that)|credit|gift ?card|paypal|original (?:payment|card)"
)
_GIFT = pattern(r"(?:was|is|it's|as) a (?:\w+ )?(?:gift|present)(?! ?card)|gift (?:return|recipient)")
_ADDS_A_THING = pattern(r"(?:the|her|his) \w+(?: \w+)? (?:too|as well|instead)|add the|everything|the rest")


async def _return(case: Case) -> str:
    order = which_order(case, likely=["delivered"])
    earlier = _call_to_amend(case, order)
    before = earlier.arguments if earlier else {}
    if order.status.startswith(("pending", "shipped", "cancelled")):
        item_ids = [order.items[0].item_id]  # the rules will refuse, so there is no use in asking which
    else:
        item_ids = await which_items(case, order, before.get("item_ids", []))
    reason = FAULT.search(case.text) or DISLIKE.search(case.text)
    is_a_gift = any(s.words.stance(_GIFT) > Stance.RULED_OUT for s in case.said) or before.get("gift")
    # A gift's refund must not go to the listed methods, which are the buyer's.
    destination = None if order.gift or is_a_gift else refund_destination(case, order)
    refusal = case.propose(
        _TOOL,
        order_id=order.order_id,
        item_ids=item_ids,
        reason=reason[0] if reason else before.get("reason"),
        payment_method_id=destination or before.get("payment_method_id"),
        gift=is_a_gift,
        exception=asks_for_an_exception(*(said.words for said in case.said)) or before.get("exception"),
    )
    return with_offer_of_exception(case, order, refusal)


def _amends(words: Words, turn: Turn) -> bool:
    if turn.steps[-1].status == "failed" and asks_for_an_exception(words):
        return True
    names = [item["name"] for s in turn.steps if s.tool == "get_order" for item in s.result.get("items", ())]
    is_specific = (
        names_any(words.own, names) or _ADDS_A_THING.search(words.own) or ABOUT_MONEY.search(words.own)
    )
    return bool(is_specific and _AMENDS.search(words.own) and not words.is_question)


def _call_to_amend(case: Case, order: OrderView) -> Step | None:
    """A new card for an order replaces the one that waits, so it starts from that card's items."""
    corrects = bool(_AMENDS.search(case.said[0].words.own))
    for turn in reversed(case.earlier):
        for step in turn.steps:
            if step.tool != _TOOL or step.arguments.get("order_id") != order.order_id:
                continue
            if step.status == "pending":
                return step if not turn.settled and (corrects or turn.left_a_card) else None
            if asks_for_an_exception(case.request):
                return step
    return None


RETURN = Action(
    name="return",
    meaning="return items of an order for a refund",
    kind="write",
    tools=(_TOOL,),
    deed=_("return the items"),
    verb=_("return items from"),
    fate=_("go back"),
    topic=_("Returns"),
    asks=ABOUT_ITEMS,
    covers=("refund", "payment"),
    cue=pattern(
        r"(?:start|open|process|create|prepare|raise|do|make|set up|wants?|needs?) (?:an?|the) (?:return|rma)"
        r"|(?<!the )(?<!her )(?<!his )(?<!our )(?<!their )(?<!\ba )(?<!\bno )(?<!\bw/o )return(?:ing)?"
        r"(?! (?:policy|window|label|status|period|address|rules?|call|shipping|postage|needed|received))"
        r"|(?:(?:send|post|mail|bring)(?:ing)?|take|ship(?:ping)?|give) (?:(?!money)\S+ ){0,4}back|(?:go"
        r"|goes|going|coming) back(?! to)|wants? (?:store )?credit(?! card)"
        r"|be returned|(?:wants?|needs?) (?:\S+ ){0,4}returned|(?:(?:start|open|create|new) )?rma|(?:take"
        r"|accept) (?:\S+ ){1,3}anyway"
    ),
    amends=_amends,
    run=_return,
)
