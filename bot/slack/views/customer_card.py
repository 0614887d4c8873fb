"""A customer at a glance, or those who could be meant."""

from collections.abc import Collection, Sequence

from bot.locale import say, worded
from bot.slack.views.blocks import (
    DIVIDER,
    Content,
    actions,
    beside,
    content,
    context,
    fields,
    header,
    sections,
)
from bot.slack.views.buttons import look_button, operation_button
from bot.slack.views.dates import day
from bot.slack.views.markup import escape
from bot.slack.views.order_card import escaped, names, status_of, titled, warnings
from tools import OPERATIONS, Order
from tools.lookups.describe import order_summary
from tools.lookups.views import CandidatesView, CustomerView, OrderSummary

ORDERS_SHOWN = 10
NOTES_SHOWN = 3
_ITEMS_SHOWN = 4


def customer_card(
    customer: CustomerView, orders: Sequence[Order], tools: Collection[str], notes: Sequence[str] = ()
) -> Content:
    methods = [", ".join(escaped(worded(each.label), each.balance)) for each in customer.payment_methods]
    cells = {
        say("Contact"): escaped(customer.email, customer.phone),
        say("Default address"): escaped(customer.address),
        say("Payment methods"): methods,
    }
    name = customer.name or say("Customer")
    blocks = [
        header(name),
        *fields([titled(title, *lines) for title, lines in cells.items() if lines]),
        *sections(background(customer.history, notes)),
        DIVIDER,
    ]
    for order in orders[:ORDERS_SHOWN]:
        summary = order_summary(order)
        facts = [status_of(summary.status), *warnings(summary), escape(_money(summary))]
        facts += [day(order.placed_at)] if order.placed_at else []
        items = names((item.name for item in order.items), _ITEMS_SHOWN)
        opener = look_button(say("Open"), "order", order.id) if "get_order" in tools else None
        blocks += beside(f"*{escape(order.id)}* · {' · '.join(facts)}\n{items}", opener)
    if not orders:
        blocks += sections(say("No orders."))
    if older := orders[ORDERS_SHOWN:]:
        blocks.append(context(say("Older orders: {ids}", ids=names((each.id for each in older), 30))))
    if buttons := [operation_button(tool, customer.customer) for tool in OPERATIONS if tool in tools]:
        blocks.append(actions(*buttons))
    return content(escape(name), blocks)


def background(history: str | None, notes: Sequence[str]) -> str:
    """`notes` are the team's, newest first."""
    lines = [say("Customer history: {figures}", figures=escape(worded(history)))] if history else []
    for note in notes[:NOTES_SHOWN]:
        lines.append(say("Team note: {note}", note=escape(note)))
    if older := notes[NOTES_SHOWN:]:
        lines.append(say("Older notes: {count}.", count=len(older)))
    return "\n".join(lines)


def _money(order: OrderSummary) -> str:
    if not (order.paid or order.refunded or order.refund_not_yet_paid):
        return order.total
    parts = [
        say("paid {amount}", amount=order.paid or order.total),
        order.refunded and say("refunded {amount}", amount=order.refunded),
        order.refund_not_yet_paid
        and say("refund of {amount} not yet settled", amount=order.refund_not_yet_paid),
    ]
    return ", ".join(filter(None, parts))


def candidates_card(found: CandidatesView) -> Content:
    title = say("Several customers match. Which one do you mean?")
    blocks = sections(title)
    for each in found.candidates:
        lines = titled(escape(each.name), *escaped(each.email, each.address))
        blocks += beside(lines, look_button(say("Open"), "customer", f"id:{each.customer}"))
    if found.more:
        blocks.append(context(say("More match too. An email or an order id narrows it down.")))
    return content(title, blocks)
