"""An order at a glance, and where its parcels are."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from bot.locale import say, worded
from bot.slack.views.blocks import Block, Content, actions, content, context, fields, header, sections
from bot.slack.views.buttons import look_button, operation_button
from bot.slack.views.dates import day, when
from bot.slack.views.markup import escape
from tools import OPERATIONS, Order, Parcel, Rules
from tools.lookups.describe import EVENTS_LISTED, shipment_view
from tools.lookups.tracking import tracking_url
from tools.lookups.views import ItemView, OrderSummary, OrderView, RefundView, ReturnView
from tools.rules.ledger import earlier_refunds
from tools.values.text import _

_EXCHANGE_BUTTONS = {
    "complete_return": _("Complete the exchange"),
    "cancel_return": _("Call off the exchange"),
}

_IN_A_ROW = 25  # Slack's limit, which plug-ins could pass


def order_card(
    view: OrderView,
    order: Order | None = None,
    tools: Collection[str] = (),
    outlook: str = "",
    variants: Mapping[str, str] | None = None,
) -> Content:
    """`tools` are those that get a button. `order` has the times, for dates in the reader's zone.

    `variants` names the goods of its exchanges, by item id.
    """
    placed, delivered = view.placed_on, view.delivered_on
    refunded_on = [refund.paid_on or refund.made_on for refund in view.refunds]
    if order is not None:
        placed, delivered = _day(order.placed_at), _day(order.delivered_at)
        refunded_on = [_day(row.at) for row in earlier_refunds(order)]
    status, swaps = status_of(view.status), _swaps(order, variants or {}) if order else {}
    cells = [
        titled(
            say("Status"),
            status,
            *warnings(view),
            _stalled(view.stalled_days),
            placed and say("Placed {day}", day=placed),
            delivered and say("Delivered {day}", day=delivered),
            say("A gift") if view.gift else None,
        ),
        titled(say("Customer"), *escaped(view.name, view.email, view.phone)),
        titled(say("Total"), *escaped(view.total, *_charges(view), worded(view.paid_with))),
        titled(say("Ships to"), escape(view.address) or "–"),
    ]
    lists = {
        say("Items"): escaped(*map(_item, view.items)),
        say("Returns and claims"): escaped(
            *(_return(each, swaps.get(each.reference)) for each in view.returns)
        ),
        say("Refunds"): [_refund(*each) for each in zip(view.refunds, refunded_on, strict=True)],
        say("Tags"): escaped(", ".join(view.tags)),
        say("Note"): escaped(view.note),
    }
    title = say("Order {order}", order=view.order_id)
    blocks = [header(title), *fields(cells)]
    blocks += [block for name, lines in lists.items() if lines for block in sections(titled(name, *lines))]
    if view.tracking_numbers:
        numbers = escape(", ".join(view.tracking_numbers))
        links = [_tracking_link(tracking_url(each)) for each in order.parcels] if order else []
        line = ":package: " + say("Tracking {numbers}", numbers=numbers)
        blocks.append(context(" · ".join(filter(None, [line, *links]))))
    blocks += [context(escape(worded(outlook)))] if outlook else []
    only_exchanges = all(case.reference in swaps for case in view.returns if case.is_open)
    buttons = [
        operation_button(tool, view.order_id, _EXCHANGE_BUTTONS.get(tool) if only_exchanges else None)
        for tool in OPERATIONS
        if tool in tools
    ]
    if "track_shipment" in tools and view.tracking_numbers:
        buttons.append(look_button(say("Track"), "track", view.order_id))
    if "get_customer" in tools:
        buttons.append(look_button(say("Customer"), "customer", view.order_id))
    blocks += [actions(*buttons[at : at + _IN_A_ROW]) for at in range(0, len(buttons), _IN_A_ROW)]
    return content(f"{escape(title)}: {status}, {escape(view.total)}", blocks)


def parcels_card(order: Order, rules: Rules | None = None, now: datetime | None = None) -> Content:
    title = say("Parcels of order {order}", order=order.id)
    blocks, shipment = [header(title)], shipment_view(order, rules, now)
    for parcel, view in zip(order.parcels, shipment.parcels, strict=True):
        blocks += _parcel(order, parcel, view.stalled_days)
    if shipment.not_shipped:
        blocks += sections(titled(say("Not shipped"), names(shipment.not_shipped)))
    elif not order.parcels and any(item.ships for item in order.items):
        blocks += sections(say("The shop has no record of a parcel."))
    if shipment.needs_no_shipping:
        blocks += sections(titled(say("Needs no shipping"), names(shipment.needs_no_shipping)))
    status = say("Order status: {status}", status=status_of(shipment.status))
    blocks.append(context(" · ".join([status, *warnings(order)])))
    return content(escape(title), blocks)


def _parcel(order: Order, parcel: Parcel, stalled_days: int | None) -> list[Block]:
    expected = None if parcel.status == "delivered" else parcel.expected_at
    dates = [
        say("Shipped {day}", day=day(parcel.shipped_at)) if parcel.shipped_at else "",
        say("Expected {day}", day=day(expected)) if expected else "",
        say("Delivered {day}", day=day(parcel.delivered_at)) if parcel.delivered_at else "",
    ]
    latest = sorted(parcel.events, key=lambda event: event.at, reverse=True)[:EVENTS_LISTED]
    lines = [
        " · ".join(
            [f":package: *{status_of(parcel.status)}*", *escaped(parcel.carrier, *parcel.tracking_numbers)]
        ),
        _stalled(stalled_days),
        names(order.names(parcel.item_ids)),
        " · ".join(filter(None, dates)),
        _tracking_link(tracking_url(parcel)),
        *(f"• {when(event.at.timestamp())}: {escape(event.description)}" for event in latest),
    ]
    return sections("\n".join(filter(None, lines)))


def _stalled(days: int | None) -> str:
    return ":warning: " + say("Stalled: the shop has no scan for {days} days", days=days) if days else ""


def _tracking_link(url: str | None) -> str:
    page = re.fullmatch(r"https?://[^\s<>|]{1,1000}", url or "")
    return f"<{page[0].replace('&', '&amp;')}|{say('Tracking page')}>" if page else ""


def warnings(order: Order | OrderView | OrderSummary) -> list[str]:
    disputes = {
        "open": ":warning: " + say("Payment disputed"),
        "lost": ":warning: " + say("Payment dispute lost"),
        "won": say("Payment dispute won"),
    }
    held = [":warning: " + say("On hold")] if order.on_hold else []
    return held + ([disputes[order.dispute]] if order.dispute else [])


def titled(title: str, *mrkdwn: str | None) -> str:
    return "\n".join([f"*{title}*", *filter(None, mrkdwn)])


def escaped(*texts: str | None) -> list[str]:
    return [escape(text) for text in texts if text]


def status_of(status: str) -> str:
    word = worded(status)
    return escape(word[:1].upper() + word[1:])


def names(units: Iterable[str], most: int | None = None) -> str:
    counted: Sequence[str] = [name if n == 1 else f"{n} × {name}" for name, n in Counter(units).items()]
    shown = counted[:most]
    return escape(", ".join(shown)) + (f" +{len(counted) - len(shown)}" if shown != counted else "")


def _day(at: datetime | None) -> str | None:
    return day(at) if at else None


def _item(item: ItemView) -> str:
    options = f" ({', '.join(item.options.values())})" if item.options else ""
    line = f"{item.name}{options}, {item.price}"
    if item.quantity > 1:
        line = say("{count} × {item} each", count=item.quantity, item=line)
    facts = [
        line,
        item.list_price and say("list price {amount}", amount=item.list_price),
        item.duties and say("duties {amount}", amount=item.duties),
        say("gift card") if item.gift_card else None,
        None if item.ships else say("needs no shipping"),
        ", ".join(item.tags),
        item.item_id,
    ]
    return "• " + " · ".join(filter(None, facts))


def _charges(view: OrderView) -> list[str | None]:
    codes = ", ".join(view.discount_codes)
    discount = view.discount and say("After a discount of {amount}", amount=view.discount)
    return [
        view.tax and say("Includes tax of {amount}", amount=view.tax),
        view.shipping and say("Includes shipping of {amount}", amount=view.shipping),
        discount,
        codes and say("Code: {codes}", codes=codes),
        view.paid and say("Paid {amount}", amount=view.paid),
    ]


def _refund(refund: RefundView, on: str | None) -> str:
    states = {
        "settled": say("settled"),
        "sent": say("sent, not yet settled"),
        "failed": ":warning: " + say("failed: no money went back"),
        "manual": ":warning: " + say("manual: a person has to pay it"),
    }
    maker = say("made by a card here") if refund.by_card else say("no card here explains it")
    what = escape(f"• {refund.amount} → {worded(refund.destination)}")
    return " · ".join(filter(None, [what, states[refund.status], on, maker]))


def _swaps(order: Order, variants: Mapping[str, str]) -> dict[str, str]:
    """What each exchange takes back and gives, by its reference."""
    labels = {item.item_id: item.label for item in order.items} | dict(variants)
    return {
        case.reference: ", ".join(
            f"{labels.get(old, name)} → {labels.get(new, new)}"
            for old, name, new in zip(
                case.item_ids, order.names(case.item_ids), case.new_item_ids, strict=False
            )
        )
        for case in order.cases
        if case.kind == "exchange"
    }


def _return(case: ReturnView, swap: str | None) -> str:
    what = say("{kind} of {items}", kind=worded(case.kind), items=swap or ", ".join(case.items))
    money = f", {case.amount}" if case.amount else ""
    destination = f" → {worded(case.destination)}" if money and case.destination else ""
    label = " · " + say("Label: {label}", label=case.label_url or worded(case.label)) if case.label else ""
    return f"• {case.reference}: {what}, {worded(case.stage)}{money}{destination}{label}"
