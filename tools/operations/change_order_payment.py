from typing import Annotated, Literal

from pydantic import Field

from tools.core.context import Context
from tools.core.forms import Form, method_field
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.core.rows import refund_sentence
from tools.model.changes import Movement, OrderChange, paid_back
from tools.model.orders import STORE_CREDIT, Order, Transfer
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import back_to_origin, original_methods, refundable
from tools.rules.payments import check_payer
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.money import formatted
from tools.values.result import Refusal
from tools.values.text import _, all_of, joined


class ChangeOrderPayment(OrderChange, frozen=True):
    kind: Literal["change_order_payment"] = "change_order_payment"
    charge: Transfer
    refunds: tuple[Transfer, ...]

    @property
    def movements(self) -> tuple[Movement, ...]:
        return (Movement(kind="charged", amount=self.charge.amount), *paid_back(self.refunds))


def _methods(order: Order) -> list[str]:
    return [method.id for method in order.customer.payment_methods if method.id != STORE_CREDIT]


def _other_methods(order: Order) -> list[str]:
    return [each for each in _methods(order) if [each] != original_methods(order)]


def _check_open(context: Context, order: Order) -> None:
    check_undisputed(order)
    if not (refundable(order) and _other_methods(order)):
        raise Refusal(_("Order {order} has no payment that could move to another method.", order=order.id))


async def _method_input(form: Form) -> list[FormField]:
    methods = _methods(form.order) if form.change else _other_methods(form.order)
    chosen = form.change.charge.payment_method_id if form.change else methods[0]
    return [method_field(_("Pay with"), form.order, methods, chosen)]


@operation(
    change=ChangeOrderPayment,
    button=_("Change payment"),
    position=70,
    asked_by="pay|支付|付款",
    done=_("Order {order} is paid with the new method."),
    counts_as=("payment", "refund"),
    states=StateRule(
        _("an order's payment method can be changed"),
        _("An order's payment method can be changed when the order is {state}."),
        default=UNPACKED,
        possible=UNSHIPPED,
        strict=("pending",),
    ),
    check_open=_check_open,
    form=[_method_input],
)
async def change_order_payment(
    context: Context,
    order: Order,
    payment_method_id: Annotated[
        str, Field(title=_("the payment method"), description="One of the customer's, from get_customer.")
    ],
) -> Draft:
    """Propose to pay for an order that has not shipped with another method, and refund the old one."""
    check_undisputed(order)
    amount, label = refundable(order), order.customer.method_label
    method = label(payment_method_id)
    if not amount:
        raise Refusal(
            _("Nothing has been paid for order {order}, so there is no payment to move.", order=order.id)
        )
    if original_methods(order) == [payment_method_id]:
        raise Refusal(_("Order {order} is already paid with {method}.", order=order.id, method=method))
    check_payer(context.rules.payments, order, payment_method_id, amount)
    refunds = back_to_origin(order, amount)
    charge = Transfer(payment_method_id=payment_method_id, amount=amount)
    charges = _("Charges {amount} to {method} now.", amount=formatted(amount, order.currency), method=method)
    return Draft(
        ChangeOrderPayment(order_id=order.id, charge=charge, refunds=refunds),
        title=_("Change the payment of order {order}", order=order.id),
        details=[
            Detail(label=_("Paid with"), before=all_of(map(label, original_methods(order))), value=method)
        ],
        amount=amount,
        money=joined([charges, refund_sentence(order, refunds, now=True)]),
    )
