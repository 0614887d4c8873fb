"""What the shop keeps of a return."""

from dataclasses import dataclass
from decimal import Decimal

from tools.core.context import Context
from tools.core.forms import Form, flag_field
from tools.core.proposal import Detail, FormField
from tools.model.orders import Order
from tools.values.money import ZERO, formatted, rounded
from tools.values.text import _

_CHOICES = {False: _("Keep the fee"), True: _("Waive it (needs an approver)")}


@dataclass(frozen=True)
class Fee:
    amount: Decimal = ZERO
    said: str | None = None
    needs_approver: str | None = None

    @property
    def details(self) -> list[Detail]:
        return [Detail(label=_("Return fee"), value=self.said)] if self.said else []


def return_fee(context: Context, order: Order, goods: Decimal, *, waive: bool) -> Fee:
    """`goods` is what the items would refund, which the fee never passes."""
    rules, shop = context.rules.returns, context.shop
    if not (rules.fee or rules.fee_percent):
        return Fee()
    if not shop.abilities.return_fees:
        return _not_kept(_("this shop cannot keep a fee from here"))
    if rules.fee and order.currency != shop.currency:
        return _not_kept(_("the fee is set in {currency}", currency=shop.currency))
    amount = min(rounded(rules.fee + goods * rules.fee_percent / 100, order.currency), goods)
    shown = formatted(amount, order.currency)
    if waive and amount:
        why = _("The return fee of {amount} is waived.", amount=shown)
        return Fee(said=_("{amount}, waived", amount=shown), needs_approver=why)
    return Fee(amount, _("{amount}, taken off the refund", amount=shown))


def _not_kept(why: str) -> Fee:
    return Fee(said=_("Not kept: {why}", why=why), needs_approver=_("The return fee is not kept."))


async def fee_input(form: Form) -> list[FormField]:
    rules = form.context.rules.returns
    if not ((rules.fee or rules.fee_percent) and form.context.shop.abilities.return_fees):
        return []
    return [flag_field("waive_fee", _("Return fee"), _CHOICES, bool(form.change and not form.change.fee))]
