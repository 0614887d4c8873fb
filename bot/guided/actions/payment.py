from bot.guided.action import Action, Case
from bot.guided.methods import METHOD, named_methods
from bot.guided.questions import ABOUT_AN_ORDER
from bot.guided.subject import which_order
from bot.guided.words import pattern
from tools.lookups.views import CustomerView
from tools.values.text import _

_OLD_METHOD = pattern(rf"(?:from|off|not|instead of|rather than) (?:the |her |his )?(?:{METHOD}|card)")
_ANY_OTHER = pattern(r"(?:other|another|different) (?:one|card|method|payment)")


async def _change_payment(case: Case) -> str:
    order = which_order(case, likely=["pending"])
    customer = case.read(CustomerView, "get_customer", customer=order.customer)
    others = [method for method in customer.payment_methods if method.label != order.paid_with]
    text = _OLD_METHOD.sub(" ", case.text)
    fits = named_methods(text, others) or (others if _ANY_OTHER.search(text) else [])
    if not fits and (present := named_methods(text, customer.payment_methods)) and "card" not in text:
        fits = present  # the rules say that it pays for the order already
    if not order.status.startswith("pending"):  # they will refuse whichever it is
        fits = (fits or list(customer.payment_methods))[:1]
    if len(fits) != 1:
        case.form(order.order_id)
    return case.propose(
        "change_order_payment", order_id=order.order_id, payment_method_id=fits[0].payment_method_id
    )


PAYMENT = Action(
    name="payment",
    meaning="pay for an order with another card or method",
    kind="write",
    tools=("change_order_payment",),
    deed=_("change the payment method"),
    verb=_("change the payment of"),
    topic=_("Payment methods"),
    asks=ABOUT_AN_ORDER,
    states=("pending",),
    cue=pattern(
        r"(?:change|switch|swap|update|move) (?:\S+ ){0,3}(?:payment|card)|payment (?:method )?(?:change|to)"
        r"|(?:pay|charge|bill|put|switch|move|change|use)(?= (?:(?!refund|money|difference|\$)\S+ ){0,6}"
        rf"(?:{METHOD}|(?:other|another|different) card))"
    ),
    run=_change_payment,
)
