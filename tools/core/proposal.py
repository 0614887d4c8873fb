"""What a tool that needs a click returns: a change to the shop, and everything its card says about it."""

import json
import re
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from tools.model.changes import Change
from tools.values.money import Money
from tools.values.text import StoredText

_NAMES_A_THING = re.compile(r"(?:id|number|_no|code|sku|ref|reference)s?$", re.IGNORECASE)
_TERMS = re.compile(r"reason|note|comment|message|description|amount|price|quantity|points", re.IGNORECASE)


class ToolCall(Change, frozen=True):
    """A call to a tool of an MCP server. What it changes, and how much money moves, is unknown."""

    kind: Literal["tool_call"] = "tool_call"
    server: str
    address: str  # a digest of where the server is, so that a card does not follow it elsewhere
    tool: str
    arguments: str  # JSON text, as Python takes 1, 1.0 and true for equal

    @property
    def subject(self) -> str:
        """The arguments that say what it is about. A call that differs only in the rest corrects this one."""
        naming = {
            name: value
            for name, value in json.loads(self.arguments).items()
            if _NAMES_A_THING.search(name) or not (isinstance(value, int | float) or _TERMS.search(name))
        }
        return json.dumps(naming, sort_keys=True)


class Party(BaseModel, frozen=True):
    """The customer whom a change concerns. The id is empty when a `ToolCall` names none."""

    id: str
    name: str
    email: str | None = None
    phone: str | None = None


class Detail(BaseModel, frozen=True):
    """One row of a card, in plain text."""

    label: StoredText
    value: StoredText
    before: StoredText | None = None
    exact: bool = False  # every character counts, so it is drawn as code
    goods: bool = False  # it lists the items that the change is about

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, row: Any) -> Any:
        """There, only the label told the goods' row."""
        return {"goods": row.get("label") == "Items"} | row if isinstance(row, dict) else row


class Option(BaseModel, frozen=True):
    value: str
    label: StoredText


class FormField(BaseModel, frozen=True):
    """One input of the form that edits a card."""

    name: str
    label: StoredText
    kind: Literal["text", "one", "many"]
    options: tuple[Option, ...] = ()
    values: tuple[str, ...] = ()
    required: bool = True
    long: bool = False  # a text of several lines


class Terms(BaseModel, frozen=True):
    """What a click agrees to. No wording is in it, so an upgrade or a translation voids no card."""

    change: Change
    amount: Money
    customer_id: str
    needs_approver: bool
    own_limit_lifts: bool
    is_exception: bool
    basis: tuple[str, ...] | None
    notifies_customer: bool | None

    def cover(self, fresh: "Terms") -> bool:
        """Whether agreeing to these agrees to those. An approver who is no longer needed does no harm."""
        return (
            (self.change, self.amount, self.customer_id) == (fresh.change, fresh.amount, fresh.customer_id)
            and self.needs_approver >= fresh.needs_approver
            and (fresh.own_limit_lifts or not (self.own_limit_lifts and fresh.needs_approver))
            and self.is_exception >= fresh.is_exception
            and self.basis in (None, fresh.basis)
            and self.notifies_customer in (None, fresh.notifies_customer)
        )


class Proposal(BaseModel, frozen=True):
    """Equal arguments and an unchanged shop give equal `terms`, which the click compares with fresh ones."""

    change: Change
    title: StoredText  # holds no personal data: "Return from order #W2378156"
    order_id: str | None
    customer: Party
    details: tuple[Detail, ...]
    amount: Money  # the money that moves or, for a re-routed parcel, the order's value
    money: StoredText  # whether money moves, when and where to; holds no personal data
    notifies_customer: bool | None  # None when that is unknown
    rule: StoredText  # the rule that allows it
    needs_approver: StoredText | None = None  # why, whatever the amount
    own_limit_lifts: bool = False  # a limit that the shop sets for this very action takes that reason away
    exception: StoredText | None = None  # the rule that an approver would set aside
    changes_address: bool = False
    counted_before: bool = False  # the amount was approved when its return was opened
    gift: bool = False  # `customer` is the buyer, of whom the recipient must learn nothing
    form: tuple[FormField, ...] = ()
    counts_as: tuple[str, ...] = ()  # see `Operation`. Empty in a card of format 1
    # What the card rests on besides its change, such as earlier refunds. None in a card of format 1.
    basis: tuple[str, ...] | None = None
    # For reports. The products are None in a card of format 1.
    reason: str | None = None
    products: dict[str, Decimal] | None = None

    @property
    def goods(self) -> str | None:
        """The items that it concerns, as the card names them."""
        return "\n".join(row.value for row in self.details if row.goods) or None

    @property
    def parts(self) -> list["Proposal"]:
        """Each order's own, if it is a batch that has just been proposed."""
        return [each.proposal for each in self.change.members] if isinstance(self.change, Batch) else [self]

    @property
    def terms(self) -> Terms:
        return Terms(
            change=self.change,
            amount=self.amount,
            customer_id=self.customer.id,
            needs_approver=self.needs_approver is not None,
            own_limit_lifts=self.own_limit_lifts,
            is_exception=self.exception is not None,
            basis=self.basis,
            notifies_customer=self.notifies_customer,
        )

    @property
    def case(self) -> str | None:
        """What tells two cards of one tool and order apart: the return to complete, or a call's subject."""
        if isinstance(self.change, ToolCall):
            return self.change.subject
        return getattr(self.change, "reference", None)


class Member(BaseModel, frozen=True):
    arguments: dict[str, Any]
    proposal: Proposal


class LeftOut(BaseModel, frozen=True):
    order_id: str
    why: StoredText


class Batch(Change, frozen=True):
    """The same operation for many orders. No shop sees it: each member is carried out by itself."""

    kind: Literal["batch"] = "batch"
    reference: str  # the same for the same orders
    left_out: tuple[LeftOut, ...]
    # Never stored with it, as each is sealed under its own customer's key.
    members: tuple[Member, ...] = Field((), exclude=True)
