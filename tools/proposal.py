"""What a tool that needs a click returns: a change to the shop, and everything its card says about it."""

import json
import re
from typing import Literal

from pydantic import BaseModel

from tools.money import Money
from tools.shops.changes import Change

_NAMES_A_THING = re.compile(r"(?:id|number|_no|code|sku|ref|reference)s?$", re.IGNORECASE)
_TERMS = re.compile(r"reason|note|comment|message|description|amount|price|quantity|points", re.IGNORECASE)


class ToolCall(BaseModel, frozen=True):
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

    label: str
    value: str
    before: str | None = None
    exact: bool = False  # every character counts, so it is drawn as code


class Option(BaseModel, frozen=True):
    value: str
    label: str


class FormField(BaseModel, frozen=True):
    """One input of the form that edits a card."""

    name: str
    label: str
    kind: Literal["text", "one", "many"]
    options: tuple[Option, ...] = ()
    values: tuple[str, ...] = ()
    required: bool = True


class Proposal(BaseModel, frozen=True):
    """Equal for equal arguments and an unchanged shop: the click compares it with a fresh one."""

    change: Change | ToolCall
    title: str  # holds no personal data: "Return from order #W2378156"
    order_id: str | None
    customer: Party
    details: tuple[Detail, ...]
    amount: Money  # the money that moves or, for a re-routed parcel, the order's value
    money: str  # whether money moves, when and where to; holds no personal data
    notifies_customer: bool | None  # None when that is unknown
    rule: str  # the rule that allows it
    needs_approver: str | None = None  # why, whatever the amount
    exception: str | None = None  # the rule that an approver would set aside
    changes_address: bool = False
    counted_before: bool = False  # the amount was approved when its return was opened
    gift: bool = False  # `customer` is the buyer, of whom the recipient must learn nothing
    form: tuple[FormField, ...] = ()
    # What the card rests on besides its change, such as earlier refunds. None in a card of format 1.
    basis: tuple[str, ...] | None = None

    @property
    def case(self) -> str | None:
        """What tells two cards of one tool and order apart: the return to complete, or a call's subject."""
        if isinstance(self.change, ToolCall):
            return self.change.subject
        return getattr(self.change, "reference", None)
