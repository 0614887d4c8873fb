"""Where staff want a refund to go."""

import re

from bot.guided.action import Case
from bot.guided.names import tokens
from bot.guided.words import Stance, Words, pattern
from bot.locale import say
from tools.lookups.views import OrderView

_BRANDS = r"visa|master ?card|amex|american express|discover"
_CREDIT = pattern(r"gift ?card|(?:store |shop )?credit(?! card)|voucher")
_KINDS = (_CREDIT, pattern("pay ?pal"), pattern(rf"(?:credit|debit|bank) card|cc|{_BRANDS}"))

METHOD = "|".join(kind.pattern for kind in _KINDS)
ABOUT_MONEY = re.compile(
    rf"(?:\b(?:to|as|on|onto|for) (?:\w+ )?)?(?:{METHOD}|\boriginal (?:payment|card)(?: method)?)",
    re.IGNORECASE,
)


def refund_destination(case: Case, order: OrderView) -> str | None:
    """From the request, else from what staff laid down earlier. None leaves it to the shop's default."""
    methods = order.refund_methods
    standing = [c.text for c in case.facts.constraints if c.customer in (None, order.customer)]
    allowed = list(methods)
    for words in [*(said.words for said in reversed(case.said)), *map(Words.of, reversed(standing))]:
        allowed = [m for m in allowed if not any(words.rules_out(k) and k.search(m.label) for k in _KINDS)]
        named = [kind for kind in _KINDS if words.stance(kind) >= Stance.CONSIDERED]
        if named and not re.search(r"(?i)\bpaid\b", words.own):
            allowed = [method for method in allowed if named[0].search(method.label)]
            allowed.sort(key=lambda method: -len({*tokens(method.label)} & {*tokens(words.own)}))
            break
    else:
        if not methods or methods[0] in allowed:
            return None
    if not allowed:
        case.form(order.order_id, say("I can't send this order's refund where you asked."))
    return allowed[0].payment_method_id
