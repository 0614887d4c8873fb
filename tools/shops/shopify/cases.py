"""An order's returns, exchanges, replacements and refunds without a return."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

from tools.model.orders import Case, Item, Order, Transfer
from tools.rules.ledger import back_to_origin, original_methods, refundable
from tools.shops import sentences
from tools.shops.shopify.debts import Debts
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.marks import unmarked
from tools.shops.shopify.payments import CREDITS, attempts, gift_card_for, is_by_card, paid_back
from tools.shops.shopify.records import Line, OrderRecord, Refund, Return
from tools.shops.shopify.units import Units, item_id
from tools.values.money import ZERO, total
from tools.values.text import _


def with_cases(
    order: Order,
    record: OrderRecord,
    units: Units,
    balances: Mapping[str, Decimal],
    free_orders: Mapping[str, OrderRecord],
) -> Order:
    """One by one, so that no payment is promised twice."""
    debts = Debts(record, units)

    def plus(*cases: Case) -> Order:
        return order.model_copy(update={"cases": (*order.cases, *cases)})

    for refund in record.refunds:
        if case := _refund(order, record, units, debts, refund):
            order = plus(case)
    order = plus(*_replacements(record, units, free_orders))
    for found in record.live_returns:
        case = _return(order, record, units, debts, found, balances.get(found.id, ZERO))
        is_swapped = case.kind == "exchange" and found.status == "CLOSED"
        order = plus(*_goods_and_money(case, found, units)) if is_swapped and case.is_open else plus(case)
    return order


def promised_shipping(record: OrderRecord) -> Decimal:
    """What returns were promised, and Shopify does not show as refunded yet."""
    return total(
        entry.shipping
        for found in record.live_returns
        if (entry := record.entries.get(found.mark or ""))
        and not any(each.refund_shipping_lines for each in record.refunds_of(found))
    )


def title(found: Return) -> str:
    return sentences.case_title("exchange" if found.exchange_line_items else "return", found.name)


def not_approved(found: Return) -> str:
    return _("The customer's request {reference} must first be approved in Shopify.", reference=found.name)


def _return(
    order: Order, record: OrderRecord, units: Units, debts: Debts, found: Return, balance: Decimal
) -> Case:
    olds = _items(units, units.returned(found))
    news = sorted(found.exchange_line_items, key=lambda new: new.product_id)
    if news:
        olds.sort(key=lambda old: old.product_id)  # in step with the new ones
    entry = record.entries.get(found.mark or "")
    new_ids = [short_id(new.variant_id) for new in news if new.variant_id for _ in range(new.quantity)]
    agreed = [new for new, _ in entry.prices] if entry else []
    if entry and agreed and len(entry.line_ids) == len(olds) and sorted(agreed) == sorted(new_ids):
        waiting = list(olds)
        olds = [
            waiting.pop(next((at for at, old in enumerate(waiting) if old.line_id == line), 0))
            for line in entry.line_ids
        ]
        new_ids = agreed  # as the card paired them, which may be across products
    owed = _owed(order, debts.of_return(found, olds, balance), entry.refund_to if entry else None)
    added = units.brought_by(found)
    if found.status != "CLOSED" and news and found.is_processed:
        balance = record.owing  # its difference has gone into the order's
    if added:
        new_value = total(item.price for line in added for item in units.items(line))
    elif entry and entry.prices:
        new_value = total(price for _, price in entry.prices)
    else:
        new_value = total(old.price for old in olds) + balance if news else ZERO
    is_done = found.status == "CLOSED" and not owed
    paid = paid_back(record, [*record.refunds_of(found), *debts.retries(found.name)])
    refunds = paid + gift_card_for(record, found.name) if is_done else owed
    first = found.return_line_items[0]
    defined = (first.return_reason_definition or {}).get("name") if found.mark is None else None
    return Case(
        reference=found.name,
        kind="exchange" if news else "return",
        stage="completed" if is_done else "received" if found.is_processed else "requested",
        item_ids=tuple(old.item_id for old in olds),
        line_ids=tuple(old.line_id or old.item_id for old in olds),
        item_names=tuple(old.name for old in olds),
        new_item_ids=tuple(new_ids),
        new_items_value=new_value + (entry.waived if entry else ZERO),
        fee=entry.fee if entry else ZERO,
        refunds=refunds,
        charge=Transfer(payment_method_id=next(iter(original_methods(order)), ""), amount=balance)
        if balance > 0
        else None,
        reason=unmarked(first.return_reason_note)[0] or defined,
        # A payment that came in after the card, for one, makes the refund more than anyone has approved.
        opened_by_card=entry is not None
        and total(each.amount for each in refunds) <= (entry.refund or ZERO)
        and (
            not is_done
            or all(is_by_card(record, each) for each in record.refunds_of(found) if each.transactions)
        ),
        obstacle=not_approved(found) if found.status == "REQUESTED" else None,
        awaits_shipping=is_done and any(line.unsent and line.requires_shipping for line in added),
        opened_at=found.created_at,
        completed_at=found.closed_at if is_done else None,
    )


def _owed(order: Order, amount: Decimal, first: str | None) -> tuple[Transfer, ...]:
    amount = min(amount, refundable(order))
    if first and first in CREDITS:
        return (Transfer(payment_method_id=first, amount=amount),) if amount else ()
    return back_to_origin(order, amount, first)


def _goods_and_money(exchange: Case, found: Return, units: Units) -> tuple[Case, Case]:
    """An exchange whose goods are swapped is over. The difference that it still owes is a case of its own."""
    waits = any(line.unsent for line in units.brought_by(found))
    done = {"stage": "completed", "refunds": (), "completed_at": found.closed_at, "awaits_shipping": waits}
    money = Case(
        reference=found.name,
        kind="refund",
        stage="received",
        item_ids=(),
        refunds=exchange.refunds,
        opened_by_card=exchange.opened_by_card,
        opened_at=found.closed_at,
    )
    return exchange.model_copy(update=done), money


def _refund(order: Order, record: OrderRecord, units: Units, debts: Debts, refund: Refund) -> Case | None:
    """A claim, or else the unpaid refund of a cancellation or a swap."""
    lines, by_card = units.refunded.get(refund, []), is_by_card(record, refund)
    entry = record.entries.get(refund.mark or "")
    if refund.return_id or (entry and entry.case) or not (lines or by_card or refund.removes_lines):
        return None
    reference = short_id(refund.id)
    failed = (row.payment_method_id for row in attempts(record, [refund]) if row.status == "failed")
    owed = _owed(order, debts.of_refund(refund, reference), next(failed, None))
    if record.cancelled_by and refund.mark == record.cancelled_by:
        lines = []
    if not (lines or owed):
        return None
    return Case(
        reference=reference,
        kind="refund",
        stage="received" if owed else "completed",
        item_ids=tuple(map(item_id, lines)),
        line_ids=tuple(short_id(line.id) for line in lines),
        refunds=owed or paid_back(record, [refund, *debts.retries(reference)]),
        reason=unmarked(refund.note)[0] or None,
        opened_by_card=by_card,
        opened_at=refund.processed_at,
        completed_at=None if owed else refund.processed_at,
    )


def _replacements(record: OrderRecord, units: Units, free_orders: Mapping[str, OrderRecord]) -> list[Case]:
    by_mark: dict[str, list[Line]] = defaultdict(list)
    for line in record.line_items:
        if mark := line.replacement_mark:
            by_mark[mark] += [line] * line.quantity
    for mark, free in free_orders.items():
        by_mark[mark] = [line for line in free.line_items for _ in range(line.quantity)]
    bought = {short_id(line.id): line for line in units.lines.values()}
    cases = []
    for mark, lines in by_mark.items():
        entry = record.entries.get(mark)
        line_ids = entry.line_ids if entry else ()
        cases.append(
            Case(
                reference=mark,
                kind="replacement",
                stage="completed",
                item_ids=tuple(map(item_id, [bought[each] for each in line_ids] or lines)),
                line_ids=line_ids,
                opened_by_card=True,
                awaits_shipping=any(line.unsent for line in lines),
                opened_at=entry.at if entry else None,
                completed_at=entry.at if entry else None,
            )
        )
    return cases


def _items(units: Units, lines: list[Line]) -> list[Item]:
    counts = Counter(line.id for line in lines)
    return [item for line_id, n in counts.items() for item in units.items(units.lines[line_id])[:n]]
