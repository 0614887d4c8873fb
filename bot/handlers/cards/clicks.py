"""Clicks, forms and timers. Each card has a lane of its own, so they reach it one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.approvals.decisions import Decisions, Denied
from bot.approvals.record import Approval, Event, State
from bot.approvals.store import ApprovalStore
from bot.approvals.terms import ShopAway
from bot.approvals.waiting import changes_outstanding
from bot.cards.posting import Cards
from bot.handlers.home.handler import may_decide_at_home
from bot.inbox.jobs import Click, Review, Submitted
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME, ActionId, UiAction, lane_of
from bot.locale import say, speaking, worded
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import without_never_kept
from bot.slack.client.directory import Directory
from bot.slack.client.outbox import Outbox
from bot.slack.views import forms
from bot.slack.views.blocks import actions, button, content, notice, sections
from bot.slack.views.buttons import Button, approval_id_in, button_value
from bot.slack.views.markup import escape
from bot.trace import recording
from tools.values.text import _, joined

# A click moves money, so it is judged on fresher knowledge of the person and the channel than a question is.
FRESH_SECONDS = 2
# A card can be clicked a moment before its record says where it was posted.
POSTING_SECONDS = 30

_NO_CARD = _(
    "This button does not belong to a card that I know, or the card is too old. Nothing was changed."
)
_NEEDS = {
    Button.APPROVE: Event.APPROVED,
    Button.REJECT: Event.REJECTED,
    Button.EDIT: Event.EDITED,
    Button.RENEW: Event.RENEWED,
    Button.REASON: Event.EXPLAINED,
}
_ALREADY = {
    State.PENDING: _("This card is already waiting for a click."),
    State.EXECUTING: _("This was already approved, and I am waiting for the shop. I will not send it again."),
    State.DONE: _("This was already approved and carried out. It was not done a second time."),
    State.UNKNOWN: _("This was already approved, and its outcome is unknown. I will not send it again."),
    State.REJECTED: _("This card was already rejected. Nothing was changed."),
    State.REPLACED: _("This card was replaced by a newer one. Nothing was changed."),
    State.EXPIRED: _("This card has expired. Nothing was changed; you can renew it."),
}


@dataclass(frozen=True)
class Clicks:
    store: ApprovalStore
    decisions: Decisions
    cards: Cards
    scanner: Scanner
    access_check: AccessCheck
    directory: Directory
    outbox: Outbox

    async def review(self, work: RunningJob, job: Review) -> None:
        approval = await self.store.get(job.approval_id)
        if approval is None or approval.state is State.POSTING:
            return
        if approval.refund == "sent" and approval.steps[-1].trace_id != work.trace_id:
            await self._follow_refund(work, approval)
            return
        approval = await self.decisions.catch_up(approval, work.trace_id)
        if approval.batch and (batch := await self.store.get(approval.batch)) and batch.last(Event.APPROVED):
            await self._take_turn(work, approval, batch)
            return
        approval = await self.decisions.release(approval, work.trace_id)
        if job.order_changed or approval.members or approval.waits_for:
            approval = await self.decisions.close_if_stale(approval, work.trace_id)
        approval = await self.cards.offers.lock_if_due(approval, work.trace_id)
        if approval.steps[-1].trace_id != work.trace_id and not approval.batch:
            approval = await self.cards.nudge(approval, work.trace_id)
        await self.cards.publish(work, approval)

    async def _take_turn(self, work: RunningJob, member: Approval, batch: Approval) -> None:
        if member.state is State.PENDING:
            member = await self.decisions.carry_out(member, batch, work.trace_id)
        await self.cards.publish(work, member)
        if batch.state is State.EXECUTING and member.state not in (State.PENDING, State.EXECUTING):
            await self.decisions.writers.batches.pass_on(member, batch, work.trace_id)

    async def _follow_refund(self, work: RunningJob, approval: Approval) -> None:
        followed = await self.decisions.follow_refund(approval, work.trace_id)
        if followed is approval:
            await self.cards.schedule(work, approval)
        else:
            await self.cards.publish(work, followed or approval)

    async def handle(self, work: RunningJob, job: Click | Submitted) -> None:
        click = job if isinstance(job, Click) else job.click
        reader = await self.directory.reader(click.caller.user)
        with speaking(reader.language):
            if click.action == Button.APPROVE_ALL:
                await self._approve_all(work, click)
            else:
                await self._handle(work, job, click)
                await self._approve_next(work, click, click.then or ())

    async def _approve_all(self, work: RunningJob, click: Click) -> None:
        try:
            last = await self._card_of(work, click)
        except Denied as denial:
            await self._deny(work, click, worded(str(denial)))
            return
        await self._approve_next(work, click, (*last.earlier_cards, click.value))

    async def _approve_next(self, work: RunningJob, click: Click, action_ids: Sequence[str]) -> None:
        """As a click on that card's own Approve. One after the other, as they may be for one order."""
        for index, action_id in enumerate(action_ids):
            card = await self.store.get(approval_id_in(action_id))
            in_sight = [each for each in card.copies if each.channel == click.place.channel] if card else []
            if card and in_sight and card.state is State.PENDING:
                own = {"action": Button.APPROVE.value, "value": action_id, "message_ts": in_sight[0].ts}
                job = click.model_copy(update=own | {"then": tuple(action_ids[index + 1 :])})
                await self.cards.inbox.put(card_lane(card.id), job, once=f"all {work.trace_id}")
                return

    async def _approve_changes(self, work: RunningJob, click: Click, reply: Approval) -> None:
        """Those that a reply tells of. A card for many orders takes a click of its own."""
        tried = reply.earlier_cards if click.then is not None else ()
        changes = [
            each.action_id for each in await changes_outstanding(self.store, reply) if not each.members
        ]
        await self._approve_next(
            work, click, [each for each in reply.waits_for if each in changes and each not in tried]
        )

    async def _handle(self, work: RunningJob, job: Click | Submitted, click: Click) -> None:
        try:
            found = await self._card_of(work, click)
            approval = await self.decisions.catch_up(found, work.trace_id)
            if any(s.trace_id == work.trace_id and s.user for s in approval.steps):
                await self.cards.publish(work, approval)  # an earlier try of this job got that far
                await self._follow_up(work, click, approval)
                return
            approval = await self.cards.offers.lock_if_due(approval, work.trace_id)
            if approval is not found:
                await self.cards.publish(work, approval)
            decided = await self._act(work, job, click, approval)
        except (Denied, ShopAway) as denial:
            why = str(denial)
            if isinstance(denial, ShopAway):
                why = joined([why, _("Nothing was changed; try again in a moment.")])
            recording.note_unscrubbed("rule", "click", "refused", why)
            if click.then is not None and (card := await self.store.get(approval_id_in(click.value))):
                why = _("{title}: {why}", title=card.title, why=why)
            await self._deny(work, job, worded(why))
            return
        if decided is not approval:
            await self.cards.publish(work, decided)
            await self._follow_up(work, click, decided)

    async def _card_of(self, work: RunningJob, click: Click) -> Approval:
        approval = await self.store.get(approval_id_in(click.value))
        # Whoever has approved is not asked again, or a passing refusal could strand the write.
        if approval is not None and any(
            step.trace_id == work.trace_id and step.user for step in approval.steps
        ):
            return approval
        if refusal := await self.access_check.refusal(
            click.caller, click.place.channel, max_age=FRESH_SECONDS
        ):
            raise Denied(refusal)
        if approval is None or approval.batch or click.action not in set(Button):
            raise Denied(_NO_CARD)
        if approval.state is State.POSTING and work.age < POSTING_SECONDS:
            raise Postpone(0.05)
        # App Home and the offer to give a reason are private, and have no place in the record.
        in_private = click.place.channel == HOME or click.action == Button.REASON
        on_a_copy = (click.place.channel, click.message_ts) in [(c.channel, c.ts) for c in approval.copies]
        if approval.state is State.POSTING or not (on_a_copy or in_private):
            raise Denied(_NO_CARD)
        if click.place.channel == HOME:
            card = await self.cards.card(approval)
            if not await may_decide_at_home(card, click.caller.user, self.directory):
                raise Denied(_("This card is in a private conversation. Decide it there."))
        return approval

    async def _act(
        self, work: RunningJob, job: Click | Submitted, click: Click, approval: Approval
    ) -> Approval:
        pressed, user = Button(click.action), click.caller.user
        if not approval.can(_NEEDS[pressed]):
            if approval.refund not in (None, "settled"):
                raise Denied(_("This was already approved. The card says how its refund stands."))
            if approval.is_reply and approval.state is State.EXECUTING:
                raise Denied(_("This reply is being sent. I will not send it again."))
            raise Denied(_ALREADY.get(approval.state, _("This card is closed. Nothing was changed.")))
        if click.value != button_value(approval):
            raise Denied(
                _("This card has changed since you saw it. Nothing was changed; read it again first.")
            )
        if isinstance(job, Submitted):
            values = await self._typed_values(job)
            if pressed is Button.REASON:
                reason = " ".join(values.get(forms.REASON.name, ()))
                return await self.decisions.explain(approval, reason, user, work.trace_id)
            return await self.decisions.edit(approval, values, user, work.trace_id)
        match pressed:
            case Button.APPROVE:
                if click.then is not None:
                    await self._check_needs_no_word(approval)
                return await self.decisions.approve(approval, user, work.trace_id)
            case Button.REJECT:
                return await self.decisions.reject(approval, user, work.trace_id)
            case Button.RENEW:
                return await self.decisions.renew(approval, user, work.trace_id)
        await self._fill_form(click, approval)
        return approval

    async def _check_needs_no_word(self, approval: Approval) -> None:
        card = await self.cards.card(approval)
        if card.details and card.signers.must_verify:
            raise Denied(_("Its click says that you verified the customer, so use its own button."))

    async def _typed_values(self, job: Submitted) -> dict[str, list[str]]:
        try:
            return {
                name: [await without_never_kept(self.scanner, each) for each in entered]
                for name, entered in job.values.items()
            }
        except ScrubberUnavailable:
            raise Denied(
                _("I'm still starting up, so the form was not saved. Try again in a moment.")
            ) from None

    async def _fill_form(self, click: Click, approval: Approval) -> None:
        if click.view_id is None:
            raise Denied(_("Slack did not open the form in time. Click again."))
        details = await self.decisions.open_for(approval, click.caller.user)
        inputs = details.proposal.form if click.action == Button.EDIT else (forms.REASON,)
        if not forms.fits(inputs):
            raise Denied(_("This card has no form. Ask for the change in the thread."))
        await self.outbox.show(click.view_id, forms.form(click, approval.title, inputs))

    async def _follow_up(self, work: RunningJob, click: Click, approval: Approval) -> None:
        if approval.held_click and click.action == Button.APPROVE:
            await self._approve_changes(work, click, approval)
        if click.place.channel == HOME:
            await self._tell_at_home(work, click, (await self.cards.card(approval)).news())
        elif click.action == Button.REJECT:
            text = say("Rejected. A reason helps whoever asked, and goes on the card.")
            add = actions(button(say("Add a reason"), Button.REASON, button_value(approval)))
            await self.outbox.whisper(click.place, click.caller.user, content(text, [*sections(text), add]))

    async def _deny(self, work: RunningJob, job: Click | Submitted, why: str) -> None:
        click = job if isinstance(job, Click) else job.click
        if isinstance(job, Click) and job.view_id is not None:
            await self.outbox.show(job.view_id, forms.message(job, why))
        elif click.place.channel == HOME:
            await self._tell_at_home(work, click, f":warning: {escape(why)}")
        else:
            await self.outbox.whisper(click.place, click.caller.user, notice(escape(why)))

    async def _tell_at_home(self, work: RunningJob, click: Click, mrkdwn: str) -> None:
        """In the person's own lane, so that an older drawing of App Home can't overtake it."""
        redraw = UiAction(act=ActionId.HOME, user=click.caller.user, team=click.caller.team, news=mrkdwn)
        await self.cards.inbox.put(lane_of(redraw), redraw, once=work.trace_id)
