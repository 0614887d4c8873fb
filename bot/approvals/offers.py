"""Putting a proposal before people: a new card, an edited one, a renewed one."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from bot.approvals.authority import Mandate, mandate_for, self_approved_today, why_approver
from bot.approvals.background import with_history
from bot.approvals.own_rules import OWN_RULE, gains_from_own_rule, without_own_changes
from bot.approvals.record import NOW_LOCKED, Approval, Details, Event, Identity, State
from bot.approvals.store import ApprovalStore
from bot.approvals.terms import ShopAway
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.inbox.jobs import Place
from bot.locale import spoken
from bot.toolbox.tool_runner import ToolRunner
from tools import Proposal
from tools.core.proposal import Batch, ToolCall
from tools.values.text import _, joined

RAISED_SINCE = _("A raised limit counts neither for a waiting card nor for a request by whoever raised it.")
STILL_LOCKED = _("It needed an approver before it was edited, and its amount is no lower.")


def unnamed_customer(conversation: str) -> str:
    """A card that names no customer is sealed, and so erased, with its conversation."""
    return f"whoever is discussed in {conversation}"


@dataclass(frozen=True)
class Offers:
    store: ApprovalStore
    runner: ToolRunner
    settings: Settings
    policy: PolicyFile

    async def prepare(
        self,
        tool: str,
        details: Details,
        identity: Identity,
        *,
        conversation: str,
        place: Place,
        requester: str,
        ticket: str | None = None,
        **links: Any,
    ) -> Approval:
        """Store a record that can't be clicked until its card is posted. `links` tie it to other records."""
        change = details.proposal.change
        owner = details.proposal.customer.id or unnamed_customer(conversation)
        if isinstance(change, Batch):  # it holds nothing personal, and outlasts any one customer's erasure
            owner = f"batch {tool} {change.reference} in {conversation}"
        elif "batch" not in links and self.policy.current.allows(
            "get_customer", place.channel, approver=False
        ):
            details = await with_history(details, self.runner)
        customer = self.store.keys.reference(owner)
        case = details.proposal.case
        if isinstance(change, ToolCall):  # its arguments may be personal, and the record is not sealed
            case = self.store.keys.reference(change.subject)
        blank = Approval(
            id=secrets.token_hex(12),
            tool=tool,
            title=details.proposal.title,
            order_id=details.proposal.order_id,
            case=case,
            amount=details.proposal.amount,
            customer=customer,
            sealed_details=await self.store.seal(customer, details),
            identity=identity,
            conversation=conversation,
            place=place,
            authors=(requester,),
            offered_at=0,
            expires_at=0,
            language=spoken(),
            ticket=ticket,
            server=change.server if isinstance(change, ToolCall) else None,
        ).model_copy(update=links)
        approval = blank.model_copy(update=await self._offer(blank, details))
        await self.store.create(approval)
        return approval

    async def prepare_batch(
        self,
        tool: str,
        proposal: Proposal,
        identity_of: Callable[[Proposal], Identity],
        *,
        earlier_cards: tuple[str, ...],
        **request: Any,
    ) -> Approval:
        """`request` is as for `prepare`."""
        assert isinstance(proposal.change, Batch)
        batch_id = secrets.token_hex(12)
        members = [
            await self.prepare(
                tool,
                Details(arguments=each.arguments, proposal=each.proposal),
                identity_of(each.proposal),
                batch=batch_id,
                **request,
            )
            for each in proposal.change.members
        ]
        is_doubted = any(each.identity is Identity.MISMATCH for each in members)
        return await self.prepare(
            tool,
            Details(arguments={}, proposal=proposal),
            Identity.MISMATCH if is_doubted else Identity.NOT_GIVEN,
            id=batch_id,
            members=tuple(each.id for each in members),
            earlier_cards=earlier_cards,
            **request,
        )

    async def offer_again(
        self, approval: Approval, event: Event, details: Details, user: str, trace_id: str
    ) -> Approval:
        edited = event is Event.EDITED
        authors = (approval.claimed_by(user) if edited else approval).authors
        if edited and user not in authors:
            authors = (*authors, user)
        offer = await self._offer(approval.model_copy(update={"authors": authors}), details)
        if approval.needs_approver and not offer["needs_approver"]:
            if not edited:
                offer["needs_approver"] = approval.needs_approver
            elif abs(details.proposal.amount.amount) >= abs(approval.amount.amount):
                offer["needs_approver"] = STILL_LOCKED
        marks = (NOW_LOCKED,) if offer["needs_approver"] and not approval.needs_approver else ()
        return await self.store.move(
            approval, event, trace_id, user, details=details, marks=marks, authors=authors, **offer
        )

    async def lock_if_due(self, approval: Approval, trace_id: str) -> Approval:
        """A waiting card can come to need an approver. It never ceases to."""
        if approval.state is not State.PENDING or approval.needs_approver:
            return approval
        details = await self.store.details(approval)
        with suppress(ShopAway):  # the click asks again
            if details and (why := await self.why_approver(approval, details)):
                return await self.store.move(
                    approval, Event.LOCKED, trace_id, needs_approver=why, limit=self._limit(approval)
                )
        return approval

    async def superseded_by(self, approval: Approval) -> list[Approval]:
        cards = await self.store.of_customer(approval.customer)
        return [card for card in cards if _supersedes(approval, card) and card.can(Event.REPLACED)]

    async def why_approver(self, approval: Approval, details: Details) -> str | None:
        """Raises ShopAway."""
        if why := await self.why_over_limit(approval, details.proposal):
            return why
        for member in await self.store.members(approval):
            its = await self.store.details(member) if member.state in (State.POSTING, State.PENDING) else None
            if its and (why := member.needs_approver or await self.why_approver(member, its)):
                return why
        gains = await gains_from_own_rule(approval, details, self.policy, self.runner)
        return OWN_RULE if gains else None

    async def why_over_limit(self, approval: Approval, proposal: Proposal) -> str | None:
        """Every reason for an approver that takes no look at the shop."""
        spent = self_approved_today(await self.store.of_customer(approval.customer))
        limit = self._limit(approval)
        now, before = self._mandates(approval)
        why = why_approver(proposal, approval.identity, limit, spent, min(now.own_limit, before.own_limit))
        if why and not why_approver(proposal, approval.identity, now.limit, spent, now.own_limit):
            return joined([why, RAISED_SINCE])
        return why

    def _limit(self, approval: Approval) -> Decimal:
        lowest = min(mandate.limit for mandate in self._mandates(approval))
        return lowest if approval.limit is None else min(lowest, approval.limit)

    def _mandates(self, approval: Approval) -> list[Mandate]:
        """The one in force, and the one without the changes of those who asked."""
        policies = (self.policy.current, without_own_changes(self.policy, approval))
        return [mandate_for(self.settings, each, approval.place.channel, approval.tool) for each in policies]

    async def _offer(self, approval: Approval, details: Details) -> dict[str, Any]:
        now, proposal, why = time.time(), details.proposal, None
        with suppress(ShopAway):  # the click asks again
            why = await self.why_approver(approval, details)
        others = [
            card.id
            for card in await self.store.of_customer(approval.customer)
            if card.id != approval.id
            and card.order_id == approval.order_id
            and card.is_open
            and not (card.state is State.PENDING and _supersedes(approval, card))
        ]
        return {
            "title": proposal.title,
            "amount": proposal.amount,
            "needs_approver": why,
            "limit": self._limit(approval),
            "other_cards": tuple(others),
            "offered_at": now,
            "expires_at": now + self.settings.approval_seconds,
        }


def _supersedes(new: Approval, old: Approval) -> bool:
    same_request = (old.conversation, old.tool, old.order_id) == (new.conversation, new.tool, new.order_id)
    return same_request and old.case == new.case and old.id != new.id
