"""Requests that no tool serves. Knowing them keeps them from becoming a write."""

from bot.guided.action import CANNOT, Action, Case
from bot.guided.actions.errands import HAND_OFF, TICKET
from bot.guided.wording import abilities
from bot.guided.words import pattern
from bot.locale import say, worded


async def _decline_money(case: Case) -> str:
    why = say("I can't give discounts or refund a free amount: money goes back only for an order's items.")
    case.offer(HAND_OFF if case.can(HAND_OFF) else TICKET, before=why)


async def _decline(case: Case) -> str:
    if OTHER.cue.search(case.text) or case.request.order_ids:
        case.offer(TICKET, before=worded(CANNOT))
    return f"{worded(CANNOT)} {abilities(case.topics)}"


DISCOUNT = Action(
    name="discount",
    meaning="a discount, a voucher or goodwill money",
    kind="declined",
    covers=("refund",),
    cue=pattern(
        r"\d+ ?(?:%|percent)(?! (?:keyboard|size|one|layout|version))(?= off| back| discount| refund| on)"
        r"|(?:give|apply|offer|add|send|issue) (?:\S+ ){0,3}(?:discount|coupon|promo|voucher)|^discount"
        r"|(?:refund|credit|give|knock|comp|send) (?:\S+ ){0,2}"
        r"(?:[$€£]\d[\d.]*|\d+ ?(?:dollars|euros|pounds|bucks|usd|%|\$))"
        r"|[$€£]\d[\d.]* (?:off|refund|back|credit|voucher|gift)|goodwill|compensat\w+|partial refund"
        r"|refund (?:(?:her|him|them) )?\d{1,3}(?:\.\d\d)?(?= (?:on|for|to|as|off|from)\b|\W*$)|apology"
        r"|gesture"
        r"|(?:change|lower|drop|reduce) the price|price match|waive|for (?:the|her|his|their) (?:trouble"
        r"|hassle|inconvenience|wait|delay)"
        r"|refund (?:\w+ ){0,2}(?:shipping|postage|delivery|half)"
    ),
    run=_decline_money,
)

OTHER = Action(
    name="other",
    meaning="anything else",
    kind="declined",
    cue=pattern(
        r"(?:cancel|undo|stop) (?:the|her|his|their|that|this|my) "
        r"(?:return|refund|exchange|cancellation|subscription|account|newsletter|membership)"
        r"|un-?cancel|reinstate|billing address|(?:delete|close) (?:\S+ ){0,2}account"
        r"|(?:change|switch|update|reset) (?:\w+ ){0,2}(?:password|e-?mail|phone number|quantity)"
    ),
    run=_decline,
)
