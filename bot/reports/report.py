"""A period's figures. Slack, the console, the command line and the model all show this one object."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Literal

from bot.approvals.record import Event
from bot.reports.period import Period
from tools import OPERATIONS
from tools.values.money import ZERO, rounded, total
from tools.values.text import _, ngettext

Kind = Literal["refunded", "charged", "credited", "given", "refund_pending", "refund_by_hand", "invoiced"]
Split = Literal["reason", "operation", "agent", "approver", "product"]
Sums = dict[Kind, Decimal]

MOVED: dict[Kind, str] = {
    "refunded": _("Refunded"),
    "charged": _("Charged"),
    "credited": _("Credited"),
    "given": _("Given free"),
}
APART: dict[Kind, str] = {
    "refund_pending": _("Refunds on their way"),
    "refund_by_hand": _("Refunds to pay by hand"),
    "invoiced": _("Left for customers to pay"),
}
KINDS = MOVED | APART
SPLITS: dict[Split, str] = {
    "reason": _("By reason"),
    "operation": _("By operation"),
    "agent": _("By agent"),
    "approver": _("By approver"),
    "product": _("By product"),
}
PEOPLE: tuple[Split, ...] = ("agent", "approver")
NOT_KNOWN = _("not known")
NO_PRODUCT = _("no one product")


@dataclass(frozen=True)
class Row:
    """One movement of money or goods."""

    at: datetime
    kind: Kind
    amount: Decimal
    currency: str
    operation: str
    order_id: str
    reason: str
    products: Mapping[str, Decimal]  # by their weights
    agent: str
    approver: str
    reference: str
    card: str

    @property
    def signed(self) -> Decimal:
        """Below zero, it leaves the shop."""
        return self.amount if self.kind in ("charged", "invoiced") else -self.amount

    def shares(self, split: Split) -> dict[str, Decimal]:
        """They add up to the amount exactly."""
        if split != "product":
            return {getattr(self, split): self.amount}
        weights = self.products if any(self.products.values()) else dict.fromkeys(self.products, Decimal(1))
        shares, left, weight_left = {}, self.amount, total(weights.values())
        for name, weight in weights.items():
            if weight:
                shares[name] = rounded(left * weight / weight_left, self.currency)
                left, weight_left = left - shares[name], weight_left - weight
        return shares or {NO_PRODUCT: self.amount}


@dataclass
class Activity:
    """What became of the cards. Each order of a batch counts as one."""

    events: Counter[str] = field(default_factory=Counter)
    done: Counter[str] = field(default_factory=Counter)  # by tool
    unpaid: int = 0  # carried out, but not `done`: the refund has not reached the customer
    self_approved: int = 0
    exceptions: int = 0
    waits: list[float] = field(default_factory=list)  # seconds from a card to its approval

    @property
    def median_wait(self) -> float | None:
        return statistics.median(self.waits) if self.waits else None


@dataclass(frozen=True)
class Report:
    period: Period
    currency: str  # the shop's own
    rows: Sequence[Row]
    activity: Activity
    not_counted: Sequence[str]  # the cards that may have moved money which no record states
    kept_since: datetime | None  # where the period reaches back past the trail's retention

    @property
    def currencies(self) -> list[str]:
        return [self.currency, *sorted({row.currency for row in self.rows} - {self.currency})]

    def sums(self, currency: str) -> Sums:
        return _summed(((row.kind, row.amount) for row in self.rows if row.currency == currency), currency)

    def by(self, split: Split, currency: str) -> dict[str, Sums]:
        """Of what has moved, the largest first."""
        groups: dict[str, list[tuple[Kind, Decimal]]] = defaultdict(list)
        for row in self.rows:
            if row.currency == currency and row.kind in MOVED:
                for name, share in row.shares(split).items():
                    groups[name].append((row.kind, share))
        ranked = sorted(groups, key=lambda name: (-total(share for _kind, share in groups[name]), name))
        return {name: _summed(groups[name], currency, MOVED) for name in ranked}

    @property
    def caveats(self) -> list[str]:
        said: list[str] = []
        if self.not_counted:
            said.append(
                ngettext(
                    "Not counted: {count} change whose record does not say what money moved.",
                    "Not counted: {count} changes whose records do not say what money moved.",
                    len(self.not_counted),
                )
            )
        if self.kept_since:
            said.append(_("The audit trail keeps nothing from before {day}.", day=self.kept_since.date()))
        return [*said, _("Only what was done through Countersign is counted.")]

    @property
    def cards(self) -> dict[str, int]:
        events = self.activity.events
        return {
            "prepared": events[Event.PROPOSED],
            "rejected": events[Event.REJECTED],
            "expired": events[Event.EXPIRED],
            "refund_unpaid": self.activity.unpaid,
            "self_approved": self.activity.self_approved,
            "exceptions": self.activity.exceptions,
        }


def operation_name(tool: str) -> str:
    return OPERATIONS[tool].button if tool in OPERATIONS else tool


def _summed(amounts: Iterable[tuple[Kind, Decimal]], currency: str, kinds: Iterable[Kind] = KINDS) -> Sums:
    sums = dict.fromkeys(kinds, rounded(ZERO, currency))
    for kind, amount in amounts:
        sums[kind] += amount
    return sums
