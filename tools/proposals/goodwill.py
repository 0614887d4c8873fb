"""Money that no item stands behind. Its figure is staff's own."""

from decimal import Decimal

from tools.core.forms import Input, text_input
from tools.values.money import rounded
from tools.values.result import Refusal
from tools.values.text import _

GOODWILL = _("It is goodwill, with no goods coming back.")
ASK_FOR_FIGURE = "Ask staff for the figure. Never choose one."

figure_inputs: tuple[Input, ...] = (
    text_input("amount", _("Amount"), required=False),
    text_input("percent", _("Or a percentage"), required=False),
)


def check_figure(amount: Decimal | None, percent: Decimal | None, currency: str) -> None:
    if amount and percent:
        raise Refusal(_("Give an amount or a percentage, not both."), "Give only what staff typed.")
    if amount and amount != rounded(amount, currency):
        raise Refusal(
            _("{amount} is not an amount in {currency}.", amount=f"{amount:f}", currency=currency),
            ASK_FOR_FIGURE,
        )


def percentage(percent: Decimal) -> str:
    return f"{percent.normalize():f}%"
