"""From a short form to the usual approval card, with no model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bot.approvals.identity import check_identity
from bot.approvals.offers import Offers
from bot.approvals.record import Details, Identity
from bot.cards.posting import Cards
from bot.cards.ticket_notes import ticket_in_hand
from bot.conversation.adoption import adoption
from bot.conversation.identity import identity_in
from bot.conversation.lookups import Lookups, NoAnswer
from bot.conversation.threads import Threads
from bot.inbox.jobs import Place
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME, UiAction
from bot.locale import say, worded
from bot.memory.store import MemoryStore
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import without_never_kept
from bot.slack.client.api import SlackRefused
from bot.slack.client.screens import Screens
from bot.slack.command_words import email_in
from bot.slack.views import forms
from bot.slack.views.blocks import Block, sections
from bot.slack.views.choices import FILLED
from bot.slack.views.markup import escape, mention
from bot.toolbox.tool_runner import Nobody
from tools import OPERATIONS, FormField, Ok, Party, Proposal
from tools.actions.tickets import create_ticket
from tools.core.forms import prefilled
from tools.values.text import _

_CONTACT = FormField(
    name="contact", label=_("Email or phone that the request came from"), kind="text", required=False
)


@dataclass(frozen=True)
class OperationForms:
    lookups: Lookups
    offers: Offers
    cards: Cards
    threads: Threads
    memories: MemoryStore
    scanner: Scanner
    screens: Screens

    async def handle(self, work: RunningJob, ui_action: UiAction) -> None:
        """The gesture's value is the tool and its subject."""
        named, _mark, filled = ui_action.value.partition(FILLED)
        tool, _space, subject = named.partition(" ")
        if tool == create_ticket.name and ui_action.entered is not None:
            await self._open_ticket(work, ui_action, subject, filled)
            return
        if tool not in OPERATIONS:
            raise NoAnswer(_("This button is too old. Look the order up again."))
        await self.lookups.require(tool, ui_action.user, ui_action.channel)
        if ui_action.entered is None:
            try:
                inputs = await self._blank(tool, subject, (), filled)
            except NoAnswer as refusal:
                if not await self._offer_ticket(work, ui_action, tool, subject, refusal):
                    raise
            else:
                await self._show(work, ui_action, tool, subject, inputs)
            return
        entered = forms.joined(ui_action.entered)
        try:
            if OPERATIONS[tool].picks_items_first and "item_ids" in entered:
                variants = await self._blank(
                    tool, subject, OPERATIONS[tool].form_arguments(subject, entered)["item_ids"]
                )
                await self._show(work, ui_action, tool, subject, variants)
                return
            card = work.recorded("card") or await self._prepare(work, ui_action, tool, subject, entered)
        except NoAnswer as problem:
            problem.trace(tool)
            await self._show(
                work, ui_action, tool, subject, forms.refilled(ui_action), problem.said(work.trace_id)
            )
            return
        await self._post(work, ui_action, card, worded(OPERATIONS[tool].button))

    async def _offer_ticket(
        self, work: RunningJob, ui_action: UiAction, tool: str, order_id: str, refusal: NoAnswer
    ) -> bool:
        """Where a ticket is the way past a refusal, the form's one button opens it."""
        if refusal.suggests != create_ticket.name or not await self.lookups.permitted(
            [create_ticket.name], ui_action.user, ui_action.channel
        ):
            return False
        refusal.trace(tool)
        view = forms.gesture_form(
            ui_action.model_copy(update={"value": f"{create_ticket.name} {order_id}{FILLED}{tool}"}),
            worded(OPERATIONS[tool].button),
            sections(escape(refusal.said(work.trace_id))),
            submit=say("Open a ticket"),
            note=say("A ticket asks the team to do this by hand."),
        )
        return await self.screens.modal(work, ui_action, view)

    async def _open_ticket(self, work: RunningJob, ui_action: UiAction, order_id: str, tool: str) -> None:
        await self.lookups.require(create_ticket.name, ui_action.user, ui_action.channel)
        wanted = OPERATIONS[tool].button if tool in OPERATIONS else "A change"
        result = await create_ticket.run(
            self.lookups.tool_runner.context(work.trace_id, Nobody()),
            {"subject": f"{wanted}: the order's state does not allow it", "order_id": order_id},
        )
        if not isinstance(result, Ok):
            raise NoAnswer(result.reason)
        opened = say("Ticket {ticket} is open.", ticket=result.value.model_dump()["ticket_id"])
        await self.screens.tell(work, ui_action, escape(opened))

    async def _blank(self, tool: str, subject: str, picked: Sequence[str], filled: str = "") -> list[Block]:
        async with self.lookups.reading() as shop:
            fields = prefilled(
                await OPERATIONS[tool].blank_form(shop, subject, picked), json.loads(filled or "{}")
            )
        return forms.inputs_for([*fields, _CONTACT] if OPERATIONS[tool].changes_address else fields)

    async def _show(
        self,
        work: RunningJob,
        ui_action: UiAction,
        tool: str,
        subject: str,
        inputs: list[Block],
        problem: str = "",
    ) -> None:
        heading = (
            "" if OPERATIONS[tool].about != "order" else f"*{say('Order {order}', order=escape(subject))}*"
        )
        has_next = OPERATIONS[tool].picks_items_first and any(
            each["block_id"].startswith("item_ids") for each in inputs
        )
        view = forms.gesture_form(
            ui_action,
            worded(OPERATIONS[tool].button),
            [*sections(heading), *inputs],
            submit=say("Next") if has_next else say("Prepare card"),
            note=say("This posts a card. Nothing changes until someone clicks Approve on it."),
            problem=problem,
        )
        if not await self.screens.modal(work, ui_action, view):
            raise NoAnswer(problem or _("Slack did not open the form in time. Try again."))

    async def _prepare(
        self, work: RunningJob, ui_action: UiAction, tool: str, subject: str, entered: dict[str, list[str]]
    ) -> str:
        arguments = OPERATIONS[tool].form_arguments(subject, entered | await self._typed(ui_action, entered))
        proposal: Proposal = await self.lookups.run(tool, arguments)
        if OPERATIONS[tool].changes_address and not any(row.before for row in proposal.details):
            raise NoAnswer(_("This is already the address."))
        given = _identity_given(proposal.customer, "".join(entered.get(_CONTACT.name, ())))
        opening = f"{mention(ui_action.user)} · {escape(worded(proposal.title))}"
        place = Place(channel=ui_action.channel, thread_ts=ui_action.thread_ts)
        if place.thread_ts is None:
            here = [] if ui_action.channel == HOME else [ui_action.channel]
            started = await self.threads.start(work, [*here, ui_action.user], opening)
            if started is None:
                raise NoAnswer(
                    _("I can post neither here nor in your direct messages. Invite me to this channel.")
                )
            place = started[0]
        conversation = self.threads.conversation(place)
        # A form must be no way around a mismatch that its thread has seen.
        memory = await self.memories.load(conversation, self.threads.keep_seconds)
        verdicts = (given, identity_in(memory, proposal))
        identity = next((v for v in (Identity.MISMATCH, Identity.MATCH) if v in verdicts), Identity.NOT_GIVEN)
        approval = await self.offers.prepare(
            tool,
            Details(arguments=arguments, proposal=proposal),
            identity,
            conversation=conversation,
            place=place,
            requester=ui_action.user,
            ticket=ticket_in_hand(memory, proposal.customer.id),
        )
        await work.record("card", approval.id)
        return approval.id

    async def _typed(self, ui_action: UiAction, entered: dict[str, list[str]]) -> dict[str, list[str]]:
        typed = forms.text_inputs(ui_action) - {_CONTACT.name}
        try:
            return {
                name: [await without_never_kept(self.scanner, each) for each in values]
                for name, values in entered.items()
                if name in typed
            }
        except ScrubberUnavailable:
            raise NoAnswer(
                _("I'm still starting up, so the form was not saved. Try again in a moment.")
            ) from None

    async def _post(self, work: RunningJob, ui_action: UiAction, card: str, title: str) -> None:
        try:
            await self.cards.post(work, card)
        except SlackRefused as refusal:
            raise NoAnswer(
                _("I could not post the card here ({code}). Nothing was changed.", code=refusal.code)
            ) from None
        approval = await self.cards.store.get(card)
        if approval is None or not approval.copies:
            raise NoAnswer(_("This customer's data was erased, and the card with it."))
        contacts = [each for each in (ui_action.entered or {}).get(_CONTACT.name, ()) if each.strip()]
        news = adoption(ui_action.user, [card], contacts=contacts)
        await self.threads.join(work, approval.place, ui_action.user, news)
        link = await self.threads.outbox.link(approval.place.channel, approval.copies[0].ts)
        lines = [
            ":white_check_mark: " + say("The card is posted. Nothing changes until someone clicks Approve.")
        ]
        lines += [f"<{link}|{say('Open the card')}>"] if link else []
        await self.screens.tell(work, ui_action, "\n".join(lines), title)


def _identity_given(customer: Party, contact: str) -> Identity:
    if email := email_in(contact):
        return check_identity(customer, [email], [])
    if contact.strip() and ("@" in contact or sum(map(str.isdigit, contact)) < 7):
        raise NoAnswer(_("Give one email or one phone number, or leave that field empty."))
    return check_identity(customer, [], [contact] if contact.strip() else [])
