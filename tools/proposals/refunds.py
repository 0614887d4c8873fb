"""Works out the refund for some of an order's items: how much, and where to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tools.core.abilities import possible_rules
from tools.core.context import Context
from tools.core.forms import Form, method_field
from tools.core.proposal import Detail, FormField
from tools.core.rows import in_the_refund
from tools.model.orders import GIFT_CREDIT, Item, Order, Transfer
from tools.proposals.fees import Fee, return_fee
from tools.rules.ledger import completes_what_was_sent, line_ids, refund_value, refundable, shipping_left
from tools.rules.payments import is_store_credit, plan_refund, refund_destinations
from tools.values.money import ZERO, formatted, total
from tools.values.result import Refusal
from tools.values.text import _, joined

GIFT_RULE = _("A gift is refunded as store credit for its recipient (rule refunds.gifts_to_store_credit).")
NOT_A_GIFT = _("The order is not marked as a gift.")
NO_GIFT_CREDIT = _("This shop cannot give credit to a gift's recipient, so the refund goes to the buyer.")


@dataclass(frozen=True)
class PricedRefund:
    amount: Decimal
    transfers: tuple[Transfer, ...]
    details: tuple[Detail, ...]
    to_recipient: bool = False
    exception: str | None = None
    needs_approver: str | None = None
    shipping: Decimal = ZERO
    duties: Decimal = ZERO
    fee: Decimal = ZERO


async def price_refund(
    context: Context,
    order: Order,
    items: Sequence[Item],
    method_id: str | None,
    *,
    claim: bool,
    gift: bool = False,
    exception: bool = False,
    waive_fee: bool = False,
) -> PricedRefund:
    """A claim pays back duties and, once it covers all that was sent, shipping. A return does so by rule."""
    rules = context.rules.refunds
    quote = await context.shop.quote_refund(order, line_ids(order, items) or [i.item_id for i in items])
    goods = refund_value(order, items, quote)
    duties = total(item.duties for item in items) if claim or rules.duties_with_returns else ZERO
    duties = min(duties, refundable(order) - goods)
    kinds = ("refund", "return") if rules.shipping_with_returns else ("refund",)
    shipping = ZERO
    if (claim or rules.shipping_with_returns) and completes_what_was_sent(order, items, kinds):
        shipping = min(shipping_left(order), refundable(order) - goods - duties)
    fee = Fee() if claim else return_fee(context, order, goods, waive=waive_fee)
    amount = goods + duties + shipping - fee.amount
    refund = send_refund(context, order, amount, method_id, gift=gift, exception=exception)

    parts = [in_the_refund(order, _("Shipping"), shipping)] if order.shipping else []
    if any(item.duties for item in items):
        parts.append(in_the_refund(order, _("Duties"), duties))
    if goods < quote:
        less = _("{amount}, already refunded or never paid", amount=formatted(quote - goods, order.currency))
        parts.append(Detail(label=_("Less"), value=less))
    return replace(
        refund,
        details=(*refund.details, *parts, *fee.details),
        needs_approver=refund.needs_approver or fee.needs_approver,
        shipping=shipping,
        duties=duties,
        fee=fee.amount,
    )


def send_refund(
    context: Context,
    order: Order,
    amount: Decimal,
    method_id: str | None,
    *,
    gift: bool = False,
    exception: bool = False,
) -> PricedRefund:
    rules = possible_rules(context.rules, context.shop.abilities).refunds
    if not context.shop.abilities.store_credit and (
        is_store_credit(method_id or "") or "original" not in context.rules.refunds.to
    ):
        raise Refusal(
            _("From here, this shop can refund only to the original payment method."), "Offer to hand off."
        )
    is_gift = (gift or method_id == GIFT_CREDIT) and rules.gifts_to_store_credit
    if is_gift and (method_id is None or is_store_credit(method_id)):
        credit = (Transfer(payment_method_id=GIFT_CREDIT, amount=amount),)
        if order.gift:
            return PricedRefund(amount, credit, (), to_recipient=True)
        warning = Detail(
            label=_("Gift"), value=joined([NOT_A_GIFT, _("The refund would not go to the person who paid.")])
        )
        return PricedRefund(amount, credit, (warning,), to_recipient=True, needs_approver=NOT_A_GIFT)
    if is_gift and not exception:
        raise Refusal(
            GIFT_RULE, "Leave out payment_method_id. If the buyer wants the money back, offer exception=true."
        )

    transfers = plan_refund(rules, order, amount, method_id)
    if gift and context.rules.refunds.gifts_to_store_credit and not is_gift:
        warned = (Detail(label=_("Gift"), value=NO_GIFT_CREDIT),)
        return PricedRefund(amount, transfers, warned, needs_approver=NO_GIFT_CREDIT)
    return PricedRefund(amount, transfers, (), exception=GIFT_RULE if is_gift else None)


async def destination_input(form: Form) -> list[FormField]:
    order, rules = form.order, possible_rules(form.context.rules, form.context.shop.abilities).refunds
    methods = refund_destinations(rules, order)
    if form.change:
        chosen = form.change.refunds[0].payment_method_id
        return [] if chosen == GIFT_CREDIT else [method_field(_("Refund to"), order, methods, chosen)]
    if len(methods) < 2 or (order.gift and rules.gifts_to_store_credit):
        return []
    # Left empty, the tool's default holds, which may split the refund over the methods that paid.
    field = method_field(_("Refund to, if not the usual way"), order, methods, methods[0])
    return [field.model_copy(update={"values": (), "required": False})]
