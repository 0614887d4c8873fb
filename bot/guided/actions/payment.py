from bot.guided.action import Action, Case
from bot.guided.methods import METHOD
from bot.guided.questions import ABOUT_AN_ORDER
from bot.guided.subject import which_order
from bot.guided.words import pattern
from tools.values.text import _


async def _change_payment(case: Case) -> str:
    case.form(which_order(case, likely=["pending"]).order_id)


PAYMENT = Action(
    name="payment",
    meaning="pay for an order with another card or method",
    kind="write",
    tools=("change_order_payment",),
    deed=_("change the payment method"),
    verb=_("change the payment of"),
    topic=_("Payment methods"),
    asks=ABOUT_AN_ORDER,
    cue=pattern(
        r"(?:change|switch|swap|update|move) (?:\S+ ){0,3}(?:payment|card)|payment (?:method )?(?:change|to)"
        r"|(?:pay|charge|bill|put|switch|move|change|use)(?= (?:(?!refund|money|difference|\$)\S+ ){0,6}"
        rf"(?:{METHOD}|(?:other|another|different) card))"
    ),
    run=_change_payment,
)
