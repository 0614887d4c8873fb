"""What a click does: may this person, does the card still hold, and then the one write."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from bot.approvals.authority import COUNTED_BEFORE, SELF_APPROVED, approvers_of
from bot.approvals.execution import may_still_land
from bot.approvals.offers import Offers
from bot.approvals.record import SECONDED, VERIFIED_CUSTOMER, Approval, Details, Event, State
from bot.approvals.signers import Signers
from bot.approvals.store import ApprovalStore
from bot.approvals.terms import NoLongerPossible, ShopAway, fresh_proposal, what_changed
from bot.approvals.waiting import changes_outstanding, why_untrue
from bot.approvals.writer import Writers
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.toolbox.tool_runner import ToolRunner
from tools import edited_arguments
from tools.values.text import _, joined

# How long after its click a batch goes on asking a shop that does not answer.
BATCH_RETRY_SECONDS = 1800


class Roster(Protocol):
    async def members(self, people: Collection[str]) -> list[str]: ...


class Denied(Exception):
    """Nothing changed. The text says why, to the person who clicked."""


@dataclass(frozen=True)
class Decisions:
    """Each method may raise ShopAway, and has then changed nothing."""

    store: ApprovalStore
    offers: Offers
    runner: ToolRunner
    writers: Writers
    roster: Roster
    settings: Settings
    policy: PolicyFile

    async def approve(self, approval: Approval, user: str, trace_id: str) -> Approval:
        async with self.store.exclusive(approval):
            details = await self.open_for(approval, user)
            event, marks = await self._authorize(approval, details, user)
            if stale := await self._if_stale(approval, details, trace_id, user):
                return stale
            authors = approval.claimed_by(user).authors
            if event is Event.APPROVED and await changes_outstanding(self.store, approval):
                return await self.store.move(approval, Event.HELD, trace_id, user, authors=authors)
            approval = await self.store.move(approval, event, trace_id, user, marks=marks, authors=authors)
            if event is Event.CONFIRMED:
                return approval
            return await self.writers.of(approval).write(approval, details, trace_id)

    async def release(self, reply: Approval, trace_id: str) -> Approval:
        """Act on a reply's held click, if its changes have succeeded and that person still may."""
        click = reply.held_click
        if click and click.user and not await changes_outstanding(self.store, reply):
            with suppress(Denied, ShopAway):  # its buttons are still there, and its timer tries again
                return await self.approve(reply, click.user, trace_id)
        return reply

    async def carry_out(self, member: Approval, batch: Approval, trace_id: str) -> Approval:
        """One order of an approved batch. What the click did not cover is left out."""
        click = batch.last(Event.APPROVED)
        assert click is not None and click.user is not None
        async with self.store.exclusive(member):
            if (details := await self.store.details(member)) is None:
                return await self.store.move(member, Event.WITHDRAWN, trace_id)
            try:
                if member.last(Event.NOT_REACHED):
                    raise Denied(_("The shop did not answer."))
                await self.open_for(member, click.user)
                if SELF_APPROVED in click.marks and (why := await self.offers.why_approver(member, details)):
                    raise Denied(joined([why, _("Ask for this order by itself.")]))
                if stale := await self._if_stale(member, details, trace_id):
                    return stale
            except (Denied, ShopAway) as why_not:
                if isinstance(why_not, ShopAway) and time.time() < click.at + BATCH_RETRY_SECONDS:
                    return member  # the batch's timer wakes it again
                return await self._went_stale(member, details, str(why_not), trace_id, None)
            own = {COUNTED_BEFORE: details.proposal.counted_before, "exception": details.proposal.exception}
            marks = (*click.marks, *(mark for mark, applies in own.items() if applies))
            member = await self.store.move(member, Event.APPROVED, trace_id, click.user, marks=marks)
            return await self.writers.of(member).write(member, details, trace_id)

    async def reject(self, approval: Approval, user: str, trace_id: str) -> Approval:
        return await self.store.move(approval, Event.REJECTED, trace_id, user)

    async def explain(self, approval: Approval, reason: str, user: str, trace_id: str) -> Approval:
        rejection = approval.last(Event.REJECTED)
        if rejection is None or rejection.user != user:
            raise Denied(_("Only the person who rejected a card can give the reason."))
        details = (await self._details(approval)).model_copy(update={"remark": reason})
        return await self.store.move(approval, Event.EXPLAINED, trace_id, user, details=details)

    async def edit(
        self, approval: Approval, values: Mapping[str, list[str]], user: str, trace_id: str
    ) -> Approval:
        details = await self.open_for(approval, user)
        arguments = edited_arguments(details.proposal, details.arguments, values)
        try:
            proposal = await fresh_proposal(self.runner, approval.tool, arguments)
        except NoLongerPossible as reason:
            raise Denied(joined([_("The card was left as it is."), str(reason)])) from None
        if details.proposal.terms.cover(proposal.terms):
            raise Denied(_("Your edit changes nothing, so the card was left as it is."))
        edited = details.model_copy(update={"arguments": arguments, "proposal": proposal, "remark": ""})
        return await self.offers.offer_again(approval, Event.EDITED, edited, user, trace_id)

    async def renew(self, approval: Approval, user: str, trace_id: str) -> Approval:
        details = await self.open_for(approval, user)
        if approval.members:
            raise Denied(_("A card for many orders is not renewed. Ask for it again."))
        try:
            renewed = details.model_copy(
                update={"proposal": await fresh_proposal(self.runner, approval.tool, details.arguments)}
            )
        except NoLongerPossible as reason:
            return await self._went_stale(approval, details, str(reason), trace_id, user)
        return await self.offers.offer_again(approval, Event.RENEWED, renewed, user, trace_id)

    async def close_if_stale(self, approval: Approval, trace_id: str) -> Approval:
        """After another card has changed the order. If the shop is away, the click will find out."""
        if approval.state is State.PENDING and (details := await self.store.details(approval)):
            async with self.store.exclusive(approval):
                with suppress(ShopAway):
                    return await self._if_stale(approval, details, trace_id) or approval
        return approval

    async def catch_up(self, approval: Approval, trace_id: str) -> Approval:
        """Bring the record up to now: its time may have run out, or a write may be unsettled."""
        await self.store.unlock(approval)  # what a worker that died left locked
        if approval.state is State.PENDING and not approval.batch and time.time() >= approval.expires_at:
            return await self.store.move(approval, Event.EXPIRED, trace_id)
        if approval.state not in (State.EXECUTING, State.UNKNOWN):
            return approval
        async with self.store.exclusive(approval):
            details, writer = await self.store.details(approval), self.writers.of(approval)
            if recovered := await writer.recover(approval, details, trace_id):
                return recovered
            # A worker died between the click and the write. The approval stands.
            assert details is not None
            # While that write may land, it may be what has changed the order, so the card stays as it is.
            early = may_still_land(approval)
            try:
                why = await self._why_stale(approval, details)
            except ShopAway:
                return approval if early else await self.store.move(approval, Event.NOT_REACHED, trace_id)
            if why is not None:
                return approval if early else await self._went_stale(approval, details, why, trace_id, None)
            approval = await self.store.move(approval, Event.SENT_AGAIN, trace_id)
            return await writer.write(approval, details, trace_id)

    async def follow_refund(self, approval: Approval, trace_id: str) -> Approval | None:
        """None once the customer has been erased, and with them what to ask for."""
        details = await self.store.details(approval)
        return await self.writers.shop.follow_refund(approval, details, trace_id) if details else None

    async def open_for(self, approval: Approval, user: str) -> Details:
        """The card's details, for someone who may use its tool."""
        approver = user in await self.roster.members(
            approvers_of(approval, self.settings, self.policy.current)
        )
        if not self.policy.current.allows(approval.tool, approval.place.channel, approver=approver):
            raise Denied(_("The shop's settings don't let you use this operation here."))
        return await self._details(approval)

    async def _details(self, approval: Approval) -> Details:
        if (details := await self.store.details(approval)) is None:
            raise Denied(_("This customer's data was erased, and the card with it."))
        return details

    async def _authorize(
        self, approval: Approval, details: Details, user: str
    ) -> tuple[Event, tuple[str, ...]]:
        """Raises Denied, or returns what the click amounts to, and what the audit trail should note of it."""
        claims, approval = approval.is_unclaimed, approval.claimed_by(user)
        named, proposal = approvers_of(approval, self.settings, self.policy.current), details.proposal
        signers = Signers(approval, proposal, await self.roster.members(named))
        why = approval.needs_approver or await self.offers.why_approver(approval, details)
        if why and not named:
            raise Denied(
                joined(
                    [why, _("It needs an approver, and none is set: an admin sets COUNTERSIGN_APPROVERS.")]
                )
            )
        if why and claims and signers.approvers == [user]:
            raise Denied(joined([why, _("You are its only approver, so a colleague has to click first.")]))
        if why and signers.must_verify and not signers.may_verify(user):
            raise Denied(_("Whoever spoke to the customer has to say first that they verified them."))
        is_second = signers.is_second(user)
        if why and not is_second:
            if signers.must_verify:
                return Event.CONFIRMED, (VERIFIED_CUSTOMER,)
            if claims or (approval.from_api and _adds_a_signature(signers, user)):
                return Event.CONFIRMED, ()
            raise Denied(joined([why, _why_not(signers, user)]))
        marks = {
            SELF_APPROVED: not is_second,
            SECONDED: is_second and signers.has_approver,
            VERIFIED_CUSTOMER: signers.must_verify,
            COUNTED_BEFORE: proposal.counted_before,
            "exception": proposal.exception is not None,
        }
        return Event.APPROVED, tuple(mark for mark, applies in marks.items() if applies)

    async def _if_stale(
        self, approval: Approval, details: Details, trace_id: str, user: str | None = None
    ) -> Approval | None:
        why = await self._why_stale(approval, details)
        return None if why is None else await self._went_stale(approval, details, why, trace_id, user)

    async def _why_stale(self, approval: Approval, details: Details) -> str | None:
        if approval.members:  # each is checked when its turn comes
            if any(each.state is State.PENDING for each in await self.store.members(approval)):
                return None
            return _("No order is left on it.")
        if approval.is_reply and (why := await why_untrue(self.store, approval)):
            return why
        try:
            fresh = await fresh_proposal(self.runner, approval.tool, details.arguments)
        except NoLongerPossible as reason:
            return str(reason)
        shown = details.proposal
        # A card of format 1 does not say what it rests on, so any change to its order may have shaken it.
        in_doubt = shown.basis is None and fresh.basis is not None and await self._is_overtaken(approval)
        if shown.terms.cover(fresh.terms) and not in_doubt:
            return None
        return what_changed(shown, fresh)

    async def _is_overtaken(self, approval: Approval) -> bool:
        return any(
            other.order_id == approval.order_id and step.at >= approval.offered_at
            for other in await self.store.of_customer(approval.customer)
            if (step := other.last(Event.EXECUTED) or other.last(Event.LOST_TRACK))
        )

    async def _went_stale(
        self, approval: Approval, details: Details, why: str, trace_id: str, user: str | None
    ) -> Approval:
        explained = details.model_copy(update={"remark": why})
        return await self.store.move(approval, Event.WENT_STALE, trace_id, user, details=explained)


def _adds_a_signature(signers: Signers, user: str) -> bool:
    """The first of the two, or the approver whom the first still waits for."""
    is_new = user not in signers.approval.confirmers
    return not signers.so_far or (is_new and user in signers.approvers and not signers.has_approver)


def _why_not(signers: Signers, user: str) -> str:
    if user in signers.approval.confirmers:
        return _("You have confirmed it already, and it takes a second person.")
    if signers.has_approver:
        return _("An approver set these terms, so the person who asked has to confirm them.")
    if user in signers.approvers:
        return _("You asked for it or edited it, so another approver has to confirm it.")
    return _("Only an approver can confirm it.")
