from base64 import b32encode
from decimal import Decimal
from hashlib import sha256
from typing import Literal

from tools.core.arguments import Amount, Percent, Reason
from tools.core.context import Context
from tools.core.forms import text_input
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail
from tools.core.rows import reason_details
from tools.model.changes import Change, Movement
from tools.model.orders import Customer
from tools.proposals.goodwill import ASK_FOR_FIGURE, GOODWILL, check_figure, figure_inputs, percentage
from tools.values.money import ZERO, formatted
from tools.values.result import Refusal
from tools.values.text import Text, _


class CreateDiscountCode(Change, frozen=True):
    """For one use, by this customer. It has an amount, in the shop's currency, or a percentage."""

    kind: Literal["create_discount_code"] = "create_discount_code"
    customer_id: str
    reason: str
    amount: Decimal | None = None
    percent: Decimal | None = None
    valid_days: int  # from the click

    @property
    def movements(self) -> tuple[Movement, ...]:
        return (Movement(kind="credited", amount=self.amount),) if self.amount else ()

    def code(self, action_id: str) -> str:
        """The same on every try, so that the shop can be asked whether it has the code."""
        return "CARE" + b32encode(sha256(action_id.encode()).digest()).decode()[:10]

    def worth(self, currency: str) -> str:
        return percentage(self.percent) if self.percent else formatted(self.amount or ZERO, currency)

    def summary(self, action_id: str, currency: str) -> Text:
        return _(
            "The code {code} takes {worth} off one order within {days} days.",
            code=self.code(action_id),
            worth=self.worth(currency),
            days=self.valid_days,
        )


@operation(
    change=CreateDiscountCode,
    button=_("Give a discount code"),
    position=110,
    enabled=lambda rules: rules.discount_codes.enabled,
    rare=True,
    asked_by="code|coupon|voucher|discount|优惠",
    done=_("The discount code is made."),
    usually_approver=GOODWILL,
    form=[*figure_inputs, text_input("reason", _("Reason"))],
    staff_only=True,
)
async def create_discount_code(
    context: Context, customer: Customer, reason: Reason, amount: Amount = None, percent: Percent = None
) -> Draft:
    """Propose a one-use code for a future order."""
    rules, currency = context.rules.discount_codes, context.shop.currency
    if not rules.enabled:
        raise Refusal(
            _("This shop gives no discount codes (rule discount_codes.enabled)."), "Offer to hand off."
        )
    check_figure(amount, percent, currency)
    if not (amount or percent):
        raise Refusal(_("I need an amount or a percentage."), ASK_FOR_FIGURE)
    change = CreateDiscountCode(
        customer_id=customer.id, reason=reason, amount=amount, percent=percent, valid_days=rules.valid_days
    )
    worth = change.worth(currency)
    return Draft(
        change,
        title=_("Give a discount code for {worth}", worth=worth),
        details=[Detail(label=_("Discount"), value=worth), *reason_details(reason)],
        amount=amount or ZERO,
        money=_("No money moves now. The code takes {worth} off one later order.", worth=worth),
        rule=_("The code is for this customer, for one use within {days} days.", days=rules.valid_days),
        needs_approver=_("A percentage of a later order has no upper bound.") if percent else None,
    )
