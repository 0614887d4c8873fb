"""Who may confirm a card."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.approvals.record import Approval, Event, Identity, State, Step
from bot.config.policy import DAY, Policy
from bot.config.settings import Settings
from tools import Money, Proposal
from tools.values.text import _

SELF_APPROVED = "self_approved"
COUNTED_BEFORE = "counted_before"
STRANGE_CONTACT = _("The contact details given are not the customer's.")
_SPENT = (State.EXECUTING, State.DONE, State.UNKNOWN)


@dataclass(frozen=True)
class Mandate:
    approvers: tuple[str, ...]
    limit: Decimal
    own_limit: Decimal = Decimal(
        0
    )  # set for this very action. Up to it, claims and goodwill need no approver


def mandate_for(settings: Settings, policy: Policy, channel: str, tool: str | None = None) -> Mandate:
    """The narrowest scope wins: settings, file, action, channel, the action in the channel."""
    approvers, limit = settings.approvers, settings.self_approval_limit
    if policy.approvals.self_approval_limit is not None:
        limit = policy.approvals.self_approval_limit
    here = policy.channel(channel)
    for scope in (policy.approvals.actions.get(tool or ""), here, here.actions.get(tool or "")):
        if scope is not None:
            approvers = approvers if scope.approvers is None else scope.approvers
            limit = limit if scope.self_approval_limit is None else scope.self_approval_limit
    actions = (here.actions.get(tool or ""), policy.approvals.actions.get(tool or ""))
    own = (each.self_approval_limit for each in actions if each and each.self_approval_limit is not None)
    return Mandate(approvers, limit, next(own, Decimal(0)))


def approvers_of(approval: Approval, settings: Settings, policy: Policy) -> tuple[str, ...]:
    usual = mandate_for(settings, policy, approval.place.channel, approval.tool).approvers
    return (*usual, *policy.approvals.backup) if approval.last(Event.ESCALATED) else usual


def every_approver(settings: Settings, policy: Policy) -> set[str]:
    scopes = [*policy.approvals.actions.values(), *policy.channels.values()]
    scopes += [action for channel in policy.channels.values() for action in channel.actions.values()]
    named = {each for scope in scopes for each in scope.approvers or ()}
    return {*settings.approvers, *policy.approvals.backup, *named}


def self_approved_today(cards: Sequence[Approval]) -> Decimal:
    """Over the last 24 hours, so that midnight does not reset it."""
    total = Decimal(0)
    for card in cards:
        step = card.last(Event.APPROVED)
        if card.state in _SPENT and step and step.at > time.time() - DAY and _adds_to_total(step):
            total += abs(card.amount.amount)
    return total


def _adds_to_total(step: Step) -> bool:
    return SELF_APPROVED in step.marks and COUNTED_BEFORE not in step.marks


def why_approver(
    proposal: Proposal, identity: Identity, limit: Decimal, spent: Decimal, own_limit: Decimal = Decimal(0)
) -> str | None:
    """Why this needs an approver, as a sentence. None when any of the staff may confirm it."""

    def money(amount: Decimal) -> Money:
        return Money(amount=amount, currency=proposal.amount.currency)

    amount = abs(proposal.amount.amount)
    if proposal.own_limit_lifts and own_limit:
        limit = min(limit, own_limit)  # a channel's general limit may lower it, but not raise it
    elif proposal.needs_approver:
        return proposal.needs_approver
    if identity is Identity.MISMATCH:
        return STRANGE_CONTACT
    if amount > limit:
        return _(
            "{amount} is over the self-approval limit of {limit}.", amount=money(amount), limit=money(limit)
        )
    if amount and not proposal.counted_before and amount + spent > limit:
        return _(
            "With {spent} already self-approved for this customer in the last 24 hours, "
            "this is over the limit of {limit}.",
            spent=money(spent),
            limit=money(limit),
        )
    return None
