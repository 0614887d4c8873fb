"""What an order still holds: money that may go back, and units that nobody has claimed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from tools.model.orders import Item, Order, Transaction, Transfer
from tools.rules.settings import SHIPPED
from tools.values.money import ZERO, coin, formatted, rounded, total
from tools.values.result import Refusal
from tools.values.statuses import status_text
from tools.values.text import _, all_of, joined


def _balances(order: Order) -> dict[str, Decimal]:
    held: dict[str, Decimal] = defaultdict(Decimal)
    for row in order.transactions:
        if row.status != "failed":
            held[row.payment_method_id] += row.amount if row.kind == "payment" else -row.amount
    return held


def held_by_method(order: Order) -> dict[str, Decimal]:
    """Per method: paid, less what was refunded or is promised to an open return. Largest first."""
    held = _balances(order)
    for refund in (refund for case in order.cases if case.is_open for refund in case.refunds):
        held[refund.payment_method_id] -= refund.amount
    return dict(sorted(held.items(), key=lambda entry: -entry[1]))


def within_what_is_left(order: Order) -> Order:
    """With what open returns were promised cut down to what refunds made since then have left.

    What a bank card or the like can no longer take goes to the other methods that paid.
    """
    held, cases = _balances(order), []
    payers = {row.payment_method_id for row in order.transactions if row.kind == "payment"}
    capped = payers - {method.id for method in order.customer.payment_methods if method.balance is not None}
    for case in order.cases:
        if case.is_open:
            owed: dict[str, Decimal] = defaultdict(Decimal)
            for refund in case.refunds:
                method, amount = refund.payment_method_id, min(refund.amount, max(total(held.values()), ZERO))
                split = _spread(held, amount, method) if case.kind == "return" and method in capped else ()
                for each in split or [Transfer(payment_method_id=method, amount=amount)]:
                    owed[each.payment_method_id] += each.amount
                    held[each.payment_method_id] -= each.amount
            refunds = tuple(Transfer(payment_method_id=to, amount=amount) for to, amount in owed.items())
            case = case.model_copy(update={"refunds": refunds})
        cases.append(case)
    return order.model_copy(update={"cases": tuple(cases)})


def earlier_refunds(order: Order) -> list[Transaction]:
    return [row for row in order.transactions if row.kind == "refund" and row.amount]


def unexplained_refunds(order: Order) -> Decimal:
    """What went back with no card of ours behind it. A shop may mark the refund or only its case."""
    rows = [row for row in earlier_refunds(order) if row.status != "failed"]
    cases = [case for case in order.cases if case.opened_by_card and not case.is_open]
    failed = total(row.amount for row in earlier_refunds(order) if row.status == "failed" and row.by_card)
    explained = max(
        total(row.amount for row in rows if row.by_card),
        total(refund.amount for case in cases for refund in case.refunds) - failed,
    )
    return max(total(row.amount for row in rows) - explained, ZERO)


def refundable(order: Order) -> Decimal:
    return max(total(held_by_method(order).values()), ZERO)


def original_methods(order: Order) -> list[str]:
    """The methods that paid for the order, the main one first. One that was swapped for another is out."""
    balances = _balances(order)
    paid = list(dict.fromkeys(row.payment_method_id for row in order.transactions if row.kind == "payment"))
    return (
        sorted((method for method in paid if balances[method] > 0), key=lambda m: -balances[m]) or paid[-1:]
    )


def back_to_origin(order: Order, amount: Decimal, first: str | None = None) -> tuple[Transfer, ...]:
    """Spread a refund over the methods that paid, so that none gets more than it gave."""
    return _spread(held_by_method(order), amount, first)


def _spread(balances: Mapping[str, Decimal], amount: Decimal, first: str | None) -> tuple[Transfer, ...]:
    refunds = []
    for method, held in sorted(balances.items(), key=lambda entry: entry[0] != first):
        if (share := min(held, amount)) > 0:
            refunds.append(Transfer(payment_method_id=method, amount=share))
            amount -= share
    return tuple(refunds)


def free_items(order: Order) -> list[Item]:
    """The units that are not returned, refunded or on their way back."""
    return order.items_except(
        item_id
        for case in order.cases
        if case.kind in ("return", "refund") or (case.kind == "exchange" and case.is_open)
        for item_id in case.units
    )


def kept_items(order: Order) -> list[Item]:
    """The units that no refund has paid for, or will."""
    return order.items_except(
        unit for case in order.cases if case.kind in ("return", "refund") for unit in case.units
    )


def unit_id(order: Order, item: Item) -> str:
    """What staff and the model name a unit by: its line only where that makes a difference."""
    alike = [each for each in order.items if each.item_id == item.item_id]
    return item.line_id if item.line_id and _cost_differently(order, alike) else item.item_id


def line_ids(order: Order, items: Sequence[Item]) -> tuple[str, ...]:
    """For a change: empty unless one of the variants stands in several lines."""
    lines = {(each.item_id, each.line_id) for each in order.items}
    per_variant = Counter(item_id for item_id, _ in lines)
    if all(per_variant[item.item_id] == 1 for item in items):
        return ()
    return tuple(item.line_id or item.item_id for item in items)


def _cost_differently(order: Order, alike: Sequence[Item]) -> bool:
    prices = [item.price for item in alike]
    return len({item.line_id for item in alike}) > 1 and max(prices) - min(prices) > coin(order.currency)


def pick_items(order: Order, ids: Sequence[str]) -> list[Item]:
    """One free unit for each item id or line id, in the order given."""
    free, lines = free_items(order), {item.line_id for item in order.items}
    picked: dict[str, list[Item]] = {}
    for name, wanted in sorted(Counter(ids).items(), key=lambda entry: entry[0] not in lines):
        left = [item for item in free if name in (item.item_id, item.line_id)]
        if wanted > len(left):
            raise _too_few(order, name, wanted, len(left))
        if wanted < len(left) and _cost_differently(order, left):
            prices = {item.line_id: formatted(item.price, order.currency) for item in reversed(left)}
            raise Refusal(
                _(
                    "Order {order} has {item} at {prices}. Which one is meant?",
                    order=order.id,
                    item=left[0].name,
                    prices=all_of(reversed(prices.values())),
                ),
                "Ask staff, then give that line's id as the item id: "
                + "; ".join(f"{line} = {price}" for line, price in prices.items()),
            )
        picked[name] = left[:wanted]
        for item in picked[name]:
            free.remove(item)
    return [picked[name].pop(0) for name in ids]


def _too_few(order: Order, name: str, wanted: int, left: int) -> Refusal:
    ordered = [item for item in order.items if name in (item.item_id, item.line_id)]
    if not ordered:
        listing = "; ".join(dict.fromkeys(f"{unit_id(order, item)} = {item.label}" for item in order.items))
        return Refusal(
            _("That item is not in order {order}.", order=order.id),
            f"Its item ids are: {listing}. If it is unclear which is meant, ask.",
        )
    item = ordered[0]
    cases = [case for case in order.cases if item.item_id in case.item_ids and case.kind != "replacement"]
    if wanted > len(ordered) or not cases:
        only = _(
            "Order {order} has only {count} × {item}.", order=order.id, count=len(ordered), item=item.name
        )
        return Refusal(only, "Give one id per unit.")
    taken = _(
        "{item} in order {order} is already part of {kind} {reference}.",
        item=item.name,
        order=order.id,
        kind=status_text(cases[-1].kind),
        reference=cases[-1].reference,
    )
    return Refusal(joined([taken, _("Only {count} is left.", count=left) if left else None]))


def was_replaced(order: Order, item_ids: Sequence[str]) -> bool:
    """Whether one of the items, or one that was exchanged for it, has been sent a second time."""
    lineage = set(item_ids)
    for case in reversed(order.cases):
        if not case.is_open:
            swaps = zip(case.item_ids, case.new_item_ids, strict=False)
            lineage |= {old for old, new in swaps if new in lineage}
    return any(case.kind == "replacement" and lineage & set(case.item_ids) for case in order.cases)


def came_by_exchange(order: Order, item_ids: Sequence[str]) -> bool:
    """Like units cannot be told apart, so one that came by exchange speaks for them all."""
    return any(not case.is_open and set(item_ids) & set(case.new_item_ids) for case in order.cases)


def shipping_left(order: Order) -> Decimal:
    return max(order.shipping - order.shipping_refunded, ZERO)


def refund_value(order: Order, items: Sequence[Item], quote: Decimal | None = None) -> Decimal:
    """What the items refund: the shop's quote or else their prices, without shipping and duties.

    Where less is left than the goods cost, as after a refund by amount, each gets its share of that.
    """
    kept = kept_items(order)
    in_exchange = [case for case in order.cases if case.kind == "exchange" and case.is_open]
    kept_value = total(item.price for item in kept)
    kept_value -= total(refund.amount for case in in_exchange for refund in case.refunds)
    not_for_goods = total(item.duties for item in kept) + total(case.fee for case in order.cases)
    left = max(refundable(order) - shipping_left(order) - not_for_goods, ZERO)
    prices = total(item.price for item in items)
    value = prices if quote is None else quote
    # A shop rounds each refund by itself, so a coin for each unit is no shortfall.
    rounding = ZERO if quote is None else coin(order.currency) * len(order.items)
    if kept_value > left + rounding:
        value = min(value, rounded(prices * left / kept_value, order.currency))
    return min(value, left)


def completes_what_was_sent(order: Order, items: Sequence[Item], kinds: Sequence[str]) -> bool:
    """Whether the items, with those of earlier cases of these kinds, are all the goods that left the shop."""
    goods = [item for item in order.items if item.ships]
    sent = len(goods)
    if order.parcels and order.state != "delivered":
        shipped = sum(len(parcel.item_ids) for parcel in order.parcels if parcel.status != "cancelled")
        sent = min(sent, shipped)
    digital = {item.item_id for item in order.items if not item.ships}
    earlier = [each for case in order.cases if case.kind in kinds for each in case.item_ids]
    now = [item.item_id for item in items if item.ships]
    return bool(now) and len(now) + sum(each not in digital for each in earlier) >= sent


def swap_difference(
    order: Order, olds: Sequence[Item], old_lists: Sequence[Decimal], new_lists: Sequence[Decimal]
) -> Decimal:
    """Above zero, the customer pays. A cheaper variant pays back a share of what the old one would refund."""
    difference = ZERO
    for old, old_list, new_list in zip(olds, old_lists, new_lists, strict=True):
        paid = refund_value(order, [old])
        difference += price_after_swap(paid, old_list, new_list, order.currency) - paid
    return max(difference, -refund_value(order, olds)) + ZERO


def price_after_swap(paid: Decimal, old_list: Decimal, new_list: Decimal, currency: str) -> Decimal:
    """What a unit costs in all once it is swapped, from both variants' list prices today.

    A discount carries over to a variant that costs the same or less, and never grows with a dearer one.
    """
    if new_list >= old_list:
        return paid + new_list - old_list
    return rounded(paid * new_list / old_list, currency)


def shares(amount: Decimal, weights: Sequence[Decimal], currency: str) -> list[Decimal]:
    """The amount in proportion to the weights, in whole coins that add up to it."""
    weights = weights if any(weights) else [Decimal(1)] * len(weights)
    exact = [amount * weight / total(weights) for weight in weights]
    parts = [each.quantize(coin(currency), ROUND_FLOOR) for each in exact]
    by_remainder = sorted(range(len(parts)), key=lambda index: parts[index] - exact[index])
    for index in by_remainder[: int((amount - total(parts)) / coin(currency))]:
        parts[index] += coin(currency)
    return parts


def unshipped_items(order: Order) -> list[Item]:
    """The units that are in no parcel: all before shipping, and afterwards the back-ordered ones."""
    parcels = [parcel for parcel in order.parcels if parcel.status != "cancelled"]
    if order.state in ("delivered", "cancelled") or (order.state in SHIPPED and not parcels):
        return []
    if any(not parcel.item_ids for parcel in parcels):  # the shop does not say what is in it
        return []
    gone = Counter(item_id for parcel in parcels for item_id in parcel.item_ids)
    gone.update(
        each
        for case in order.cases
        if not case.is_open and case.kind == "exchange"
        for each in case.new_item_ids
    )
    gone.subtract(item.item_id for item in order.items)
    waiting, found = -gone, []
    for item in reversed(free_items(order)):
        if item.ships and waiting[item.item_id] > 0:
            waiting[item.item_id] -= 1
            found.append(item)
    return found[::-1]
