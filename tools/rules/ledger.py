"""What an order still holds: money that may go back, and units that nobody has claimed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from tools.money import ZERO, rounded, total
from tools.result import Refusal
from tools.shops.model import Item, Order, Transfer


def held_by_method(order: Order) -> dict[str, Decimal]:
    """Per method: paid, less what was refunded or is promised to an open return. Largest first."""
    held: dict[str, Decimal] = defaultdict(Decimal)
    for row in order.transactions:
        held[row.payment_method_id] += row.amount if row.kind == "payment" else -row.amount
    for refund in (refund for case in order.cases if case.is_open for refund in case.refunds):
        held[refund.payment_method_id] -= refund.amount
    return dict(sorted(held.items(), key=lambda entry: -entry[1]))


def refundable(order: Order) -> Decimal:
    return max(total(held_by_method(order).values()), ZERO)


def original_methods(order: Order) -> list[str]:
    """The methods that paid for the order, the main one first. One that was swapped for another is out."""
    balances: dict[str, Decimal] = defaultdict(Decimal)
    for row in order.transactions:
        balances[row.payment_method_id] += row.amount if row.kind == "payment" else -row.amount
    paid = list(dict.fromkeys(row.payment_method_id for row in order.transactions if row.kind == "payment"))
    return (
        sorted((method for method in paid if balances[method] > 0), key=lambda m: -balances[m]) or paid[-1:]
    )


def back_to_origin(order: Order, amount: Decimal, first: str | None = None) -> tuple[Transfer, ...]:
    """Spread a refund over the methods that paid, so that none gets more than it gave."""
    refunds = []
    for method, held in sorted(held_by_method(order).items(), key=lambda entry: entry[0] != first):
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
        for item_id in case.item_ids
    )


def pick_items(order: Order, item_ids: Sequence[str]) -> list[Item]:
    """One free unit for each id, in the order given."""
    free = free_items(order)
    ordered = Counter(item.item_id for item in order.items)
    left = Counter(item.item_id for item in free)
    for item_id, wanted in Counter(item_ids).items():
        if item_id not in ordered:
            listing = "; ".join(dict.fromkeys(f"{item.item_id} = {item.label}" for item in order.items))
            raise Refusal(
                f"That item is not in order {order.id}.",
                f"Its item ids are: {listing}. If it is unclear which is meant, ask.",
            )
        (name,) = order.names([item_id])
        if wanted > ordered[item_id]:
            raise Refusal(f"Order {order.id} has only {ordered[item_id]} × {name}.", "Give one id per unit.")
        if wanted > left[item_id]:
            cases = [case for case in order.cases if item_id in case.item_ids and case.kind != "replacement"]
            rest = f" Only {left[item_id]} is left." if left[item_id] else ""
            raise Refusal(
                f"{name} in order {order.id} is already part of {cases[-1].kind} {cases[-1].reference}.{rest}"
            )

    picked = []
    for item_id in item_ids:
        picked.append(next(item for item in free if item.item_id == item_id))
        free.remove(picked[-1])
    return picked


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


def refund_value(order: Order, items: Sequence[Item]) -> Decimal:
    """The items' prices, or their share of what is left when less than the prices was paid."""
    in_exchange = [case for case in order.cases if case.kind == "exchange" and case.is_open]
    gone = (item_id for case in order.cases if case.kind in ("return", "refund") for item_id in case.item_ids)
    kept_value = total(item.price for item in order.items_except(gone))
    kept_value -= total(refund.amount for case in in_exchange for refund in case.refunds)

    prices, left = total(item.price for item in items), refundable(order)
    if kept_value > left:
        prices = rounded(prices * left / kept_value, order.currency)
    return min(prices, left)


def price_difference(order: Order, old: Sequence[Item], new: Sequence[Item]) -> Decimal:
    """Above zero, the customer pays. They never get back more than the old items would refund."""
    difference = total(item.price for item in new) - total(item.price for item in old)
    return difference if difference >= 0 else ZERO - min(-difference, refund_value(order, old))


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
    upto = [rounded(amount * part / total(weights), currency) for part in accumulate(weights)]
    return [after - before for before, after in pairwise([ZERO, *upto])]
