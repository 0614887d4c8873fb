"""The record behind a card, and the moves between its states."""

import time
from decimal import Decimal
from enum import StrEnum
from itertools import takewhile
from typing import Any

from pydantic import BaseModel

from bot.inbox.jobs import API_CALLER, TICKET_CALLER, Place
from bot.locale import ENGLISH, Language
from tools import Money, Proposal
from tools.core.abilities import SEND_REPLY
from tools.model.changes import Movement
from tools.model.orders import RefundStatus
from tools.values.text import StoredText

# What a step's marks can say.
VERIFIED_CUSTOMER = "verified_customer"
SECONDED = "seconded_an_approver"
AMOUNT_UNKNOWN = "amount_unknown"
NOW_LOCKED = "now_needs_approver"
REPEAT_REFUSED = "repeat_refused"


class State(StrEnum):
    POSTING = "posting"
    PENDING = "pending"
    EXECUTING = "executing"
    DONE = "done"
    REFUSED = "refused"  # by the shop
    STALE = "stale"
    UNKNOWN = "unknown"
    REJECTED = "rejected"
    REPLACED = "replaced"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"  # the customer was erased


class Event(StrEnum):
    PROPOSED = "proposed"
    COPIED = "copied"
    EDITED = "edited"
    DOUBTED = "identity_doubted"
    LOCKED = "approver_needed"
    CONFIRMED = "confirmed"  # by one of the two people that it takes
    HELD = "held_for_change"  # a reply has had its click, and goes once what it tells of has succeeded
    REMINDED = "reminded"
    ESCALATED = "escalated"
    APPROVED = "approved"
    EXECUTED = "executed"
    FINISHED = "batch_finished"  # each of its orders has an outcome of its own
    REFUND_SETTLED = "refund_settled"
    REFUND_FAILED = "refund_failed"
    REFUND_MANUAL = "refund_manual"
    UNANSWERED = "shop_did_not_answer"
    SENT_AGAIN = "sent_after_crash"
    NOT_REACHED = "shop_not_reached"
    REFUSED = "refused_by_shop"
    WENT_STALE = "went_stale"
    LOST_TRACK = "outcome_unknown"
    REJECTED = "rejected"
    EXPLAINED = "reason_given"
    REPLACED = "replaced"
    EXPIRED = "expired"
    RENEWED = "renewed"
    WITHDRAWN = "withdrawn"


_MOVES: dict[Event, tuple[set[State], State]] = {
    Event.PROPOSED: ({State.POSTING}, State.PENDING),
    Event.COPIED: ({State.PENDING}, State.PENDING),
    Event.EDITED: ({State.PENDING}, State.PENDING),
    Event.DOUBTED: ({State.PENDING}, State.PENDING),
    Event.LOCKED: ({State.PENDING}, State.PENDING),
    Event.CONFIRMED: ({State.PENDING}, State.PENDING),
    Event.HELD: ({State.PENDING}, State.PENDING),
    Event.REMINDED: ({State.PENDING}, State.PENDING),
    Event.ESCALATED: ({State.PENDING}, State.PENDING),
    Event.APPROVED: ({State.PENDING}, State.EXECUTING),
    Event.EXECUTED: ({State.EXECUTING, State.UNKNOWN}, State.DONE),
    Event.FINISHED: ({State.EXECUTING}, State.DONE),
    Event.REFUND_SETTLED: ({State.DONE}, State.DONE),
    Event.REFUND_FAILED: ({State.DONE}, State.DONE),
    Event.REFUND_MANUAL: ({State.DONE}, State.DONE),
    Event.UNANSWERED: ({State.EXECUTING}, State.EXECUTING),
    Event.SENT_AGAIN: ({State.EXECUTING}, State.EXECUTING),
    Event.NOT_REACHED: ({State.EXECUTING}, State.PENDING),
    Event.REFUSED: ({State.EXECUTING, State.UNKNOWN}, State.REFUSED),
    Event.WENT_STALE: ({State.PENDING, State.EXECUTING, State.EXPIRED}, State.STALE),
    Event.LOST_TRACK: ({State.EXECUTING}, State.UNKNOWN),
    Event.REJECTED: ({State.PENDING}, State.REJECTED),
    Event.EXPLAINED: ({State.REJECTED}, State.REJECTED),
    Event.REPLACED: ({State.PENDING, State.EXPIRED}, State.REPLACED),
    Event.EXPIRED: ({State.PENDING}, State.EXPIRED),
    Event.RENEWED: ({State.EXPIRED}, State.PENDING),
    Event.WITHDRAWN: ({State.PENDING, State.EXPIRED}, State.WITHDRAWN),
}
_NEW_REVISION = (Event.EDITED, Event.RENEWED, Event.DOUBTED)
REFUND_ENDINGS: dict[RefundStatus, Event] = {
    "settled": Event.REFUND_SETTLED,
    "failed": Event.REFUND_FAILED,
    "manual": Event.REFUND_MANUAL,
}


class Identity(StrEnum):
    """How the emails and phone numbers given in the conversation compare with the customer's."""

    MATCH = "match"
    MISMATCH = "mismatch"
    NOT_GIVEN = "not_given"


class Step(BaseModel, frozen=True):
    event: Event
    at: float
    trace_id: str
    user: str | None = None
    marks: tuple[str, ...] = ()
    movements: tuple[Movement, ...] | None = None  # of a step that has a receipt


class Copy(BaseModel, frozen=True):
    channel: str
    ts: str
    person: str | None = None  # whose direct message it was sent to


class Details(BaseModel, frozen=True):
    """The personal part of a card. It is stored sealed under the customer's key."""

    arguments: dict[str, Any]
    proposal: Proposal
    remark: StoredText = ""  # why it was rejected, refused or stale, or what an MCP server answered
    scrubbed_reason: str | None = None  # the proposal's, for reports, where it is in someone's own words
    voucher: str | None = None  # from the receipt
    photos: tuple[str, ...] = ()  # links to Slack's files
    # How the customer stood when the card was made, and whether the team's notes may stand beside that.
    history: StoredText | None = None
    with_notes: bool = False


class IllegalMove(Exception):
    pass


class Approval(BaseModel, frozen=True):
    id: str
    state: State = State.POSTING
    # Rises whenever the terms may have changed, so that a click counts only for what its card showed.
    revision: int = 1
    tool: str
    title: StoredText
    order_id: str | None
    case: str | None = None  # the return that it completes, or a digest of what an MCP call is about
    amount: Money
    customer: str  # a keyed digest
    sealed_details: str
    identity: Identity
    needs_approver: StoredText | None = None
    limit: Decimal | None = None  # the lowest self-approval limit that it has waited under
    other_cards: tuple[str, ...] = ()
    conversation: str
    place: Place
    copies: tuple[Copy, ...] = ()
    authors: tuple[str, ...]  # the requester, then whoever edited it
    offered_at: float
    expires_at: float
    steps: tuple[Step, ...] = ()
    reference: str | None = None
    summary: StoredText | None = None
    unfinished: bool = False  # only a part took effect, and the summary says what is left to do
    refund: RefundStatus | None = None  # as the shop last told it
    language: Language = ENGLISH  # the language that its card is drawn in
    ticket: str | None = None  # the helpdesk's ticket that hears of the outcome
    server: str | None = None  # the MCP server that carries it out, in place of the shop
    members: tuple[str, ...] = ()  # of a batch: one record for each order, which has no card of its own
    batch: str | None = None  # of such a record
    earlier_cards: tuple[str, ...] = ()  # on a request's last card: the action ids of its others
    waits_for: tuple[str, ...] = ()  # on a reply: the action ids of the changes that it may tell of

    @property
    def is_reply(self) -> bool:
        return self.tool == SEND_REPLY

    @property
    def held_click(self) -> Step | None:
        """The one that stands for the present text, until it has been acted on."""
        since = takewhile(
            lambda step: step.event not in (*_NEW_REVISION, Event.APPROVED), reversed(self.steps)
        )
        return (
            next((step for step in since if step.event is Event.HELD), None)
            if self.state is State.PENDING
            else None
        )

    @property
    def requester(self) -> str:
        return self.authors[0]

    @property
    def from_api(self) -> bool:
        return self.requester == API_CALLER

    @property
    def is_unclaimed(self) -> bool:
        """It came of a ticket, and nobody has approved or edited it yet."""
        return self.requester == TICKET_CALLER

    def claimed_by(self, user: str) -> "Approval":
        """Whoever clicks first on a ticket's card counts as the one who asked."""
        return self.model_copy(update={"authors": (user,)}) if self.is_unclaimed else self

    @property
    def last_author(self) -> str:
        edit = self.last(Event.EDITED)
        return edit.user if edit and edit.user else self.requester

    @property
    def confirmations(self) -> list[Step]:
        """Those of the present terms."""
        since = takewhile(lambda step: step.event not in _NEW_REVISION, reversed(self.steps))
        return [step for step in since if step.event is Event.CONFIRMED]

    @property
    def confirmers(self) -> list[str]:
        return [step.user for step in self.confirmations if step.user]

    @property
    def action_id(self) -> str:
        """What the shop knows this write by."""
        return f"{self.id}.{self.revision}"

    @property
    def standing(self) -> str:
        """Its state, except that it is not "done" while a part of it or its refund is outstanding."""
        if self.refund not in (None, "settled"):
            return f"refund_{self.refund}"
        return "partly_done" if self.unfinished else self.state.value

    @property
    def is_open(self) -> bool:
        return self.state in (State.PENDING, State.EXECUTING, State.UNKNOWN)

    def last(self, event: Event) -> Step | None:
        return next((step for step in reversed(self.steps) if step.event is event), None)

    def since_offer(self, event: Event) -> bool:
        step = self.last(event)
        return step is not None and step.at >= self.offered_at

    @property
    def sends(self) -> list[Step]:
        """The latest approval, and each time that its change was sent again."""
        first = max((at for at, step in enumerate(self.steps) if step.event is Event.APPROVED), default=0)
        return [step for step in self.steps[first:] if step.event in (Event.APPROVED, Event.SENT_AGAIN)]

    def still_stands(self, step: Step) -> bool:
        """Whether the card is in the state that this step left it in."""
        return self.state is _MOVES[step.event][1]

    def can(self, event: Event) -> bool:
        return self.state in _MOVES[event][0]

    def after(
        self,
        event: Event,
        trace_id: str,
        user: str | None = None,
        marks: tuple[str, ...] = (),
        movements: tuple[Movement, ...] | None = None,
        **changes: Any,
    ) -> "Approval":
        if not self.can(event):
            raise IllegalMove(f"{event} in state {self.state}")
        step = Step(
            event=event, at=time.time(), trace_id=trace_id, user=user, marks=marks, movements=movements
        )
        if event in _NEW_REVISION:
            changes["revision"] = self.revision + 1
        return self.model_copy(update={"state": _MOVES[event][1], "steps": (*self.steps, step), **changes})
