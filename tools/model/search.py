"""Searching a shop's orders. A connector narrows the candidates; `OrderQuery.matches` decides."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from tools.model.orders import Order, OrderState, Parcel
from tools.values.countries import folded

Flag = Literal["on hold", "disputed", "open return", "open exchange", "returned", "delayed", "lost"]


def tracking_key(number: str) -> str:
    """The same however the number was spaced, dashed or cased."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", number)).upper()


def is_same_carrier(asked: str, carrier: str | None) -> bool:
    return folded(asked) in carrier_keys(carrier)


def carrier_keys(carrier: str | None) -> set[str]:
    """Each run of its words, so that "UPS" finds "UPS Ground" and not "USPS"."""
    words = [folded(word) for word in re.split(r"[\s_/()-]+", carrier or "")]
    return {"".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)} - {""}


def flags_of(order: Order) -> set[Flag]:
    flags: dict[Flag, bool] = {
        "on hold": order.on_hold,
        "disputed": order.dispute == "open",
        "open return": any(case.kind == "return" and case.is_open for case in order.cases),
        "open exchange": any(case.kind == "exchange" and case.is_open for case in order.cases),
        "returned": any(case.kind == "return" and not case.is_open for case in order.cases),
        "delayed": any(parcel.status == "delayed" for parcel in order.parcels),
        "lost": any(parcel.status == "lost" for parcel in order.parcels),
    }
    return {flag for flag, is_set in flags.items() if is_set}


def quiet_since(order: Order, parcel: Parcel) -> datetime | None:
    """When a parcel that is under way was last scanned, or else sent."""
    if parcel.status in ("delivered", "cancelled", "lost") or order.state in ("delivered", "cancelled"):
        return None
    return max((event.at for event in parcel.events), default=parcel.shipped_at)


@dataclass(frozen=True)
class OrderQuery:
    """An order matches when every given field does. Those about a parcel are met by one and the same."""

    states: frozenset[OrderState] = frozenset()  # any of them
    flag: Flag | None = None
    product_ids: frozenset[str] = frozenset()  # it holds any of them
    carrier: str | None = None  # as staff typed it
    tracking_number: str | None = None  # as `tracking_key` gives it
    quiet_before: datetime | None = None  # under way, and not scanned since

    def matches(self, order: Order) -> bool:
        asks_of_parcel = self.carrier or self.tracking_number or self.quiet_before
        return (
            (not self.states or order.state in self.states)
            and (not self.flag or self.flag in flags_of(order))
            and (not self.product_ids or any(item.product_id in self.product_ids for item in order.items))
            and (not asks_of_parcel or bool(self.parcels(order)))
        )

    def parcels(self, order: Order) -> list[Parcel]:
        def fits(parcel: Parcel) -> bool:
            since, numbers = quiet_since(order, parcel), map(tracking_key, parcel.tracking_numbers)
            return (
                (not self.carrier or is_same_carrier(self.carrier, parcel.carrier))
                and (not self.tracking_number or self.tracking_number in numbers)
                and (not self.quiet_before or (since is not None and since <= self.quiet_before))
            )

        return list(filter(fits, order.parcels))


@dataclass(frozen=True)
class OrdersFound:
    orders: Sequence[Order]  # newest first; they may include orders that do not match
    complete: bool = True  # False when the look stopped early, so that older orders may match too
    back_to: datetime | None = None  # when it stopped early: the date of the oldest order looked at


class OrderSearch(Protocol):
    """Optional. A connector that has it sets `Abilities.finds_orders`."""

    async def search_orders(self, query: OrderQuery, limit: int) -> OrdersFound:
        """Leaves out no match among the orders that it looked at. It may stop once `limit` match."""
