"""Until when an item can go back. Days are the shop's own: the order's times are in its zone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from tools.model.orders import Item, Order, Parcel
from tools.rules.eligibility import is_in_category
from tools.rules.settings import Days, Returns
from tools.values.text import _


@dataclass(frozen=True)
class Window:
    last_day: date
    terms: str  # "30 days from delivery"
    rule: str  # its key in the settings


def window_days(rules: Returns, order: Order, item: Item) -> tuple[Days, str]:
    for category, days in rules.category_window_days.items():
        if is_in_category(order, item, category):
            return days, "returns.category_window_days"
    return rules.window_days, "returns.window_days"


def window_for(rules: Returns, order: Order, item: Item) -> Window | None:
    """None when it is unlimited, or the order has no date at all."""
    days, rule = window_days(rules, order, item)
    if days == "unlimited" or (start := _start(rules, order, item)) is None:
        return None
    windows = [
        Window(start[0] + timedelta(days), _("{days} days from {start}", days=days, start=start[1]), rule)
    ]
    windows += [
        Window(holiday.return_until, _("{holiday} window", holiday=holiday.name), "returns.holiday_windows")
        for holiday in rules.holiday_windows
        if order.placed_at and holiday.bought_from <= order.placed_at.date() <= holiday.bought_until
    ]
    return max(windows, key=lambda window: window.last_day)


def first_to_close(rules: Returns, order: Order, items: Sequence[Item]) -> tuple[Item, Window] | None:
    windows = [(item, window) for item in items if (window := window_for(rules, order, item))]
    return min(windows, key=lambda entry: entry[1].last_day, default=None)


def presumed_delivered(rules: Returns, order: Order, today: date) -> Order:
    """With the parcels that no carrier reports on taken as delivered, once they have had time to arrive."""
    if order.state not in ("processed", "partly delivered") or (transit := rules.transit_days) == "unlimited":
        return order

    def has_arrived(parcel: Parcel) -> bool:
        left_at = parcel.shipped_at
        return parcel.status == "shipped" and left_at is not None and (today - left_at.date()).days >= transit

    sent = order.parcels
    if not any(map(has_arrived, sent)):
        return order
    parcels = tuple(p.model_copy(update={"status": "delivered"}) if has_arrived(p) else p for p in sent)
    arrived = sum(len(parcel.item_ids) for parcel in parcels if parcel.status == "delivered")
    state = "delivered" if arrived >= sum(item.ships for item in order.items) else "partly delivered"
    return order.model_copy(update={"parcels": parcels, "state": state})


def _start(rules: Returns, order: Order, item: Item) -> tuple[date, str] | None:
    parcels = [p for p in order.parcels if item.item_id in p.item_ids and p.status != "cancelled"]
    parcels = parcels or list(order.parcels)  # a unit that came by exchange may be in none
    if delivered_at := max((p.delivered_at for p in parcels if p.delivered_at), default=order.delivered_at):
        return delivered_at.date(), _("delivery")
    if shipped_at := max((p.shipped_at for p in parcels if p.shipped_at), default=None):
        transit = 0 if rules.transit_days == "unlimited" else rules.transit_days
        return (
            shipped_at.date() + timedelta(transit),
            _("shipping plus {days} days in transit, as there is no delivery date", days=transit),
        )
    if placed_at := order.placed_at or min((row.at for row in order.transactions if row.at), default=None):
        return placed_at.date(), _("ordering, as there is no delivery or shipping date")
    return None
