"""Templates over tool results. Every id, amount, date and status in them is the shop's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from bot.locale import say, worded
from bot.memory.records import Recalled
from tools.lookups.policy import ALL_PRODUCTS, OUR_RULES
from tools.lookups.products import VariantView
from tools.lookups.shipping import EXAMPLE_SOURCE, OWN_SOURCE
from tools.lookups.views import (
    CandidatesView,
    CustomerView,
    ItemView,
    OrderSummary,
    OrderView,
    ParcelView,
    RefundView,
    ReturnView,
    ShipmentView,
)
from tools.values.statuses import status_text
from tools.values.text import _

_SHOWN_EVENTS = 3
_DISPUTES = {
    "open": _("Payment disputed"),
    "lost": _("Payment dispute lost"),
    "won": _("Payment dispute won"),
}
_UNPAID_REFUNDS = {
    "sent": _("sent, not yet settled"),
    "failed": _("failed: no money went back"),
    "manual": _("manual: a person has to pay it"),
}
_OUR_WORDS: dict[str, str] = {each: each for each in (ALL_PRODUCTS, OUR_RULES, EXAMPLE_SOURCE, OWN_SOURCE)}


def our_words(value: str) -> str:
    """A result arrives as JSON, in which a fixed phrase of a look-up is no longer a `Text`."""
    return _OUR_WORDS.get(value, value)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def abilities(topics: Sequence[str]) -> str:
    if not topics:
        return say("No tools are switched on in this channel.")
    return f"{say('I can help with:')}\n{bullets(map(worded, topics))}"


def item_label(item: ItemView) -> str:
    """With the price, where only that tells two lines of one variant apart."""
    return _described(item.name, item.options) + (f", {item.price}" if item.variant_id else "")


def item_line(item: ItemView) -> str:
    name = _described(item.name, item.options)
    listed = item.list_price and say("list price {amount}", amount=item.list_price)
    if item.quantity == 1:
        return _joined(name, item.price, listed)
    return _joined(f"{item.quantity} × {name}", say("{price} each", price=item.price), listed)


def variant_label(name: str, variant: VariantView) -> str:
    return _described(name, variant.options)


def variant_line(variant: VariantView) -> str:
    stock = say("in stock") if variant.available else say("out of stock")
    return f"{_values(variant.options) or variant.item_id}: {variant.price}, {stock}"


def status_line(order: OrderView | ShipmentView) -> str:
    return say(
        "**{order}** has the status **{status}**.", order=order.order_id, status=status_text(order.status)
    )


def order_text(order: OrderView) -> str:
    dates = _joined(_with(_("placed"), order.placed_on), _with(_("delivered"), order.delivered_on))
    heading = say(
        "**{order}** for {name}: **{status}**",
        order=order.order_id,
        name=order.name,
        status=status_text(order.status),
    )
    return _lines(
        heading + (f" ({dates})" if dates else ""),
        bullets(map(item_line, order.items)),
        say("Total {total}, paid with {method}.", total=order.total, method=order.paid_with),
        _charges_line(order),
        say("On hold") if order.on_hold else "",
        worded(_DISPUTES[order.dispute]) if order.dispute else "",
        _with(_("Address:"), order.address),
        refunds_text(order),
        say("Marked as a gift.") if order.gift else "",
        _with(_("Note on the order:"), _one_line(order.note or "")),
    )


def refunds_text(order: OrderView) -> str:
    return _lines(*map(return_line, order.returns), *map(_refund_line, order.refunds))


def shipment_text(shipment: ShipmentView) -> str:
    parcels = [_parcel_text(shipment.order_id, parcel) for parcel in shipment.parcels]
    ships_nothing = shipment.needs_no_shipping and not shipment.not_shipped
    no_parcel = status_line(shipment) + ("" if ships_nothing else f" {say('It has no parcel yet.')}")
    return paragraphs(
        *(parcels or [no_parcel]),
        _with(_("Not shipped yet:"), _counted(shipment.not_shipped)) if parcels else "",
        _with(_("Needs no shipping:"), _counted(shipment.needs_no_shipping)),
        say("On hold") if shipment.on_hold else "",
    )


def order_line(order: OrderSummary) -> str:
    facts = _joined(worded(status_text(order.status)), _with(_("placed"), order.placed_on), order.total)
    return f"**{order.order_id}** ({facts}): {_counted(order.items)}"


def customer_text(customer: CustomerView) -> str:
    methods = (
        m.label + (say(" ({balance} left)", balance=m.balance) if m.balance else "")
        for m in customer.payment_methods
    )
    return _lines(
        _joined(f"**{customer.name}**", customer.email, customer.phone),
        _with(_("Address:"), customer.address),
        _with(_("Pays with:"), _joined(*methods)),
        say("Orders, newest first:") if customer.orders else say("No orders."),
        bullets(map(order_line, customer.orders)),
        say("Older orders not shown: {count}.", count=customer.older_orders) if customer.older_orders else "",
    )


def candidates_text(found: CandidatesView) -> str:
    listed = bullets(_joined(each.name, each.email, each.address) for each in found.candidates)
    return _lines(listed, say("Further customers match too.") if found.more else "")


def notes_text(notes: Iterable[Recalled], customer: str | None) -> str:
    theirs = [f"{note.on}: {_one_line(note.text)}" for note in notes if customer and note.about == customer]
    return _lines(say("Notes on this customer:"), bullets(theirs)) if theirs else ""


def return_line(case: ReturnView) -> str:
    kind, stage = worded(status_text(case.kind)), worded(status_text(case.stage))
    return _joined(
        f"{kind.capitalize()} {case.reference} ({_counted(case.items)}): **{stage}**",
        " ".join(filter(None, [case.amount, _with(_("to"), case.destination)])),
        _with(_("opened"), case.opened_on),
        _with(_("completed"), case.completed_on),
    )


def _charges_line(order: OrderView) -> str:
    codes = _one_line(_joined(*order.discount_codes))
    charges = _joined(
        _with(_("tax"), order.tax),
        _with(_("shipping"), order.shipping),
        _with(_("discount"), order.discount and order.discount + (f" ({codes})" if codes else "")),
    )
    return _with(_("In the total:"), charges)


def _refund_line(refund: RefundView) -> str:
    state = (
        _with(_("paid"), refund.paid_on)
        if refund.status == "settled"
        else worded(_UNPAID_REFUNDS[refund.status])
    )
    return _joined(
        say("Refund: {amount} to {method}", amount=refund.amount, method=refund.destination), state
    )


def _parcel_text(order_id: str, parcel: ParcelView) -> str:
    arrival = _with(_("delivered"), parcel.delivered_on) or _with(_("expected"), parcel.expected_on)
    stalled = parcel.stalled_days
    details = _joined(
        parcel.carrier,
        _with(_("tracking number"), _joined(*parcel.tracking_numbers)),
        _with(_("shipped"), parcel.shipped_on),
        arrival,
    )
    return _lines(
        say("Parcel for **{order}**: **{status}**", order=order_id, status=status_text(parcel.status)),
        details[:1].upper() + details[1:],
        say("Stalled: the shop has no scan for {days} days", days=stalled) if stalled else "",
        _with(_("In it:"), _counted(parcel.items)),
        bullets(f"{event.on}: {event.description}" for event in parcel.events[:_SHOWN_EVENTS]),
    )


def _described(name: str, options: Mapping[str, str]) -> str:
    return f"{name} ({_values(options)})" if options else name


def _values(options: Mapping[str, str]) -> str:
    return ", ".join(f"{name}: {v}" if v in ("yes", "no", "none") else v for name, v in options.items())


def _one_line(text: str) -> str:
    """So that somebody's note cannot pass for a line of ours."""
    return " ".join(text.split())


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{count} × {name}" if count > 1 else name for name, count in Counter(names).items())


def _with(label: str, value: str | None) -> str:
    return f"{worded(label)} {value}" if value else ""


def _joined(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
