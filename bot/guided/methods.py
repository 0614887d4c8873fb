"""Which payment method staff name, to pay with or to refund to."""

import re
from collections.abc import Sequence

from bot.guided.action import Case
from bot.guided.words import Stance, Words, pattern
from bot.locale import say
from tools.lookups.views import OrderView, PaymentMethodView

_BRANDS = r"visa|master ?card|amex|american express|discover"
_CREDIT = pattern(r"gift ?card|(?:store |shop )?credit(?! card)|voucher")
_KINDS = (_CREDIT, pattern("pay ?pal"), pattern(rf"(?:credit|debit|bank) card|cc|{_BRANDS}"))
_NARROWER = (pattern("gift ?card"), pattern("store credit"), *map(pattern, _BRANDS.split("|")))
_ANY_CARD = pattern(r"(?<!gift )card")

METHOD = "|".join(kind.pattern for kind in _KINDS)
ABOUT_MONEY = re.compile(
    rf"(?:\b(?:to|as|on|onto|for) (?:\w+ )?)?(?:{METHOD}|\boriginal (?:payment|card)(?: method)?)",
    re.IGNORECASE,
)


def named_methods(text: str, methods: Sequence[PaymentMethodView]) -> list[PaymentMethodView]:
    """By last digits, else by brand, else by kind."""
    digits = re.findall(r"(?<![\w#])\d{4}\b", text)
    if exact := [
        m for m in methods if m.label.endswith(tuple(digits)) or m.payment_method_id in text.split()
    ]:
        return exact
    if named := [m for m in methods if any(n.search(text) and n.search(m.label) for n in _NARROWER)]:
        return named
    if any(brand.search(text) for brand in _NARROWER[2:]):
        text = re.sub(f"(?i){_BRANDS}|card", "", text)
    text = _ANY_CARD.sub("credit card", text.replace("credit card", "card"))
    return [m for m in methods if any(kind.search(text) and kind.search(m.label) for kind in _KINDS)]


def refund_destination(case: Case, order: OrderView) -> str | None:
    """From the request, else from what staff laid down earlier. None leaves it to the shop's default."""
    methods = order.refund_methods
    standing = [c.text for c in case.facts.constraints if c.customer in (None, order.customer)]
    allowed = list(methods)
    for words in [*(said.words for said in reversed(case.said)), *map(Words.of, reversed(standing))]:
        for kind in _KINDS:
            if words.rules_out(kind):
                allowed = [method for method in allowed if not kind.search(method.label)]
        for kind in _KINDS:
            if words.stance(kind) >= Stance.CONSIDERED and not re.search(r"(?i)\bpaid\b", words.own):
                if not (fitting := [method for method in allowed if kind.search(method.label)]):
                    _ask_destination(case, order)
                return (named_methods(words.own, fitting) or fitting)[0].payment_method_id
    if methods and methods[0] not in allowed:
        if not allowed:
            _ask_destination(case, order)
        return allowed[0].payment_method_id
    return None


def _ask_destination(case: Case, order: OrderView) -> None:
    case.form(order.order_id, say("I can't send this order's refund where you asked."))
