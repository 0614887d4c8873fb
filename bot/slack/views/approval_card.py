"""The approval card. It is drawn from the record and the proposal, never from a model's text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.approvals.record import VERIFIED_CUSTOMER, Approval, Details, Event, Identity, State
from bot.approvals.signers import Signers
from bot.locale import say, speaking, worded
from bot.slack.views.batch_card import BatchOrders
from bot.slack.views.blocks import (
    Block,
    Content,
    actions,
    button,
    content,
    context,
    fields,
    header,
    notice,
    sections,
)
from bot.slack.views.buttons import Button, button_value
from bot.slack.views.customer_card import background
from bot.slack.views.dates import when
from bot.slack.views.forms import fits
from bot.slack.views.markup import escape, mention, mentions
from bot.slack.views.outcome import outcome
from tools.core.proposal import Detail, Proposal

_WIDE = 60
_MOST_PHOTOS = 10


@dataclass(frozen=True)
class Card:
    approval: Approval
    details: Details | None  # None once the customer has been erased
    approvers: Sequence[str]  # people and groups
    members: Sequence[str]  # the same, with groups resolved; only if it needs an approver
    others: Sequence[Approval]
    orders: BatchOrders | None = None  # of a batch
    notes: Sequence[str] = ()  # the team's, on the customer
    changes: Sequence[Approval] = ()  # those that a reply still waits for

    @property
    def signers(self) -> Signers:
        assert self.details is not None
        return Signers(self.approval, self.details.proposal, self.members)

    @property
    def approvers_to_call(self) -> list[str]:
        """A group is called by its name, if it holds anyone who can approve."""
        eligible = self.signers.eligible_approvers
        via_group = any(each not in self.approvers for each in eligible)
        return [each for each in self.approvers if each in eligible or (via_group and each[0] == "S")]

    @property
    def awaited(self) -> list[str]:
        """Whose click it waits for."""
        approval = self.approval
        if approval.is_unclaimed:
            return []
        if self.details is None or not approval.needs_approver:
            return [approval.requester]
        if not approval.from_api and (self.signers.must_verify or self.signers.has_approver):
            return [approval.requester]
        return self.approvers_to_call or [approval.requester]

    def draw(self) -> Content:
        """In the language that it was asked for in, whoever makes it change."""
        with speaking(self.approval.language):
            return self._draw()

    def draw_bare(self) -> Content:
        """No customer data and no buttons, for a place that outsiders may read."""
        with speaking(self.approval.language):
            return notice(replace(self, details=None).news())

    def news(self) -> str:
        title = escape(worded(self.approval.title))
        if self.approval.state in (State.POSTING, State.PENDING) and self.details is not None:
            waiting = say("{title}: waiting for a click.", title=title)
            return " ".join([waiting, *self._setbacks(), self._who_confirms()])
        return f"{title}: {self._outcome()}"

    def _outcome(self) -> str:
        return outcome(self.approval, self.details, self.orders.summary() if self.orders else "")

    def at_home(self, *, may_approve: bool) -> list[Block]:
        """Three blocks at most. Nobody approves from App Home what it could not show whole."""
        if self.details is None:
            return []
        proposal = self.details.proposal
        cells, wide = _rows(proposal)
        lines = [
            *(f"{each}\n" for each in wide),
            *self._cautions(self.details),
            *self._setbacks(at_home=True),
            "",
            *self._notes(self.details),
        ]
        terms = [*fields(cells), *sections("\n".join([*lines, self._who_confirms()]))]
        if len(terms) > 2 or self.orders:
            return [context(say("Too long to show here. Open the card to decide it."))]
        signers = self.signers
        may_approve = may_approve or signers.must_verify or signers.has_approver or not signers.so_far
        return [*terms, actions(*self._buttons(proposal)[0 if may_approve else 1 :])]

    def _draw(self) -> Content:
        approval, details = self.approval, self.details
        blocks = [header(worded(approval.title))]
        if details is None:
            blocks += [
                context(say("The customer's details were erased.")),
                *sections(outcome(approval, None)),
            ]
            return content(self.news(), blocks)
        if self.orders:
            cells, wide = _rows(details.proposal.model_copy(update={"details": self.orders.shared_rows}))
            wide += self.orders.parts()
        else:
            cells, wide = _rows(details.proposal)
        blocks += fields(cells)
        blocks += [block for part in (*wide, *self._cautions(details)) for block in sections(part)]
        blocks.append(context("\n".join([self._asked_by(), *self._notes(details)])))
        if approval.state in (State.POSTING, State.PENDING):
            valid = say("Valid until {time}.", time=when(approval.expires_at))
            blocks += sections("\n".join(self._setbacks()))
            blocks += [context(background(details.history, self.notes))] if details.history else []
            buttons = self._buttons(details.proposal)
            if set(approval.earlier_cards) - set(approval.waits_for):
                buttons.append(button(say("Approve all"), Button.APPROVE_ALL, button_value(approval)))
                valid += " " + say("Approve all also covers this request's waiting cards above.")
            blocks += [actions(*buttons), context(f"{self._who_confirms()} {valid}")]
        else:
            blocks += sections(self._outcome())
        if approval.state is State.EXPIRED and not self.orders:
            blocks.append(actions(button(say("Renew"), Button.RENEW, button_value(approval))))
        return content(self.news(), blocks)

    def _asked_by(self) -> str:
        requester, editors = mention(self.approval.requester), mentions(self.approval.authors[1:])
        if editors:
            return say("Asked by {person}, edited by {editors}", person=requester, editors=editors)
        return say("Asked by {person}", person=requester)

    def _cautions(self, details: Details) -> list[str]:
        proposal = details.proposal
        notified = {
            True: say("The customer is notified."),
            False: say("The customer is not notified by the shop."),
            None: "",
        }
        lines = [f"*{say('Money')}*\n{escape(worded(proposal.money))} {notified[proposal.notifies_customer]}"]
        if self.approval.is_reply:
            lines = []
        if self.orders:  # they say what money moves
            lines = [notified[proposal.notifies_customer]]
        if proposal.exception:
            lines.append(
                say(":warning: *Exception* to a rule: {rule}", rule=escape(worded(proposal.exception)))
            )
        if self.approval.identity is Identity.MISMATCH:
            lines.append(
                say(
                    ":warning: *Identity mismatch.* An email or phone given in this conversation "
                    "does not match the customer's."
                )
            )
        return lines

    def _notes(self, details: Details) -> list[str]:
        lines = [say("Rule: {rule}", rule=escape(worded(details.proposal.rule)))]
        if self.approval.identity is Identity.MATCH:
            lines.append(say(":white_check_mark: The email or phone given matches the customer's."))
        elif self.approval.identity is Identity.NOT_GIVEN and details.proposal.customer.id:
            lines.append(say("No email or phone was given to check against the customer's."))
        photos = [
            f"<{escape(url).replace('|', '%7C')}|{say('photo {number}', number=number)}>"
            for number, url in enumerate(details.photos[:_MOST_PHOTOS], 1)
        ]
        if photos:
            lines.append(say("Attached, and not read by me: {photos}", photos=", ".join(photos)))
        return lines

    def _setbacks(self, *, at_home: bool = False) -> list[str]:
        approval = self.approval
        warning = (
            say(":warning: Another card is open on this order: {title}, asked by {person} in {channel}.")
            if approval.order_id
            else say(
                ":warning: Another card is open on this customer: {title}, asked by {person} in {channel}."
            )
        )
        lines = [
            warning.format(
                title=escape(worded(other.title)),
                person=mention(other.requester),
                channel=f"<#{other.place.channel}>",
            )
            for other in self.others
        ]
        if approval.steps and approval.steps[-1].event is Event.NOT_REACHED:
            silent = say("The shop did not answer.")
            if approval.server:
                silent = say("{server} did not answer.", server=escape(approval.server))
            again = say("Nothing was changed. Approve to try again.")
            if approval.is_reply:
                silent, again = (
                    say("The reply could not be handed over."),
                    say("Nothing was sent. Approve to try again."),
                )
            lines.append(f":warning: {silent} {again} Trace `{approval.steps[-1].trace_id}`")
        return [*lines, self._after_changes(at_home)] if self.changes else lines

    def _after_changes(self, at_home: bool) -> str:
        titles = ", ".join(f"*{escape(worded(each.title))}*" for each in self.changes)
        if (click := self.approval.held_click) and click.user:
            held = say(
                "Approved by {person}, and not sent yet. It goes once this has succeeded: {changes}.",
                person=mention(click.user),
                changes=titles,
            )
            return f":hourglass_flowing_sand: {held}"
        if not at_home and all(each.state is State.PENDING and not each.members for each in self.changes):
            return say(
                "Approve also approves {changes}. The reply goes only once that has succeeded.",
                changes=titles,
            )
        return say("The reply goes only once this has succeeded: {changes}.", changes=titles)

    def _buttons(self, proposal: Proposal) -> list[Block]:
        value, vouches = button_value(self.approval), self.signers.must_verify
        return [
            button(
                say("I verified the customer") if vouches else say("Approve"),
                Button.APPROVE,
                value,
                "primary",
            ),
            *([button(say("Edit"), Button.EDIT, value)] if fits(proposal.form) else []),
            button(say("Reject"), Button.REJECT, value, "danger"),
        ]

    def _who_confirms(self) -> str:
        if self.approval.needs_approver is None:
            return say("Any of the staff can confirm this.")
        return f":lock: {escape(worded(self.approval.needs_approver))} {self.whose_turn()}"

    def whose_turn(self) -> str:
        """Of a card that needs an approver."""
        approval, signers, parts = self.approval, self.signers, []
        if approval.is_unclaimed:
            return say("Whoever clicks first counts as having asked. An approver then clicks second.")
        requester = mention(approval.requester)
        if approval.confirmers:
            verified = any(VERIFIED_CUSTOMER in step.marks for step in approval.confirmations)
            done = say("{person} verified the customer.") if verified else say("{person} confirmed it first.")
            parts.append(done.format(person=mentions(approval.confirmers)))
        elif approval.from_api and not signers.so_far:
            parts.append(say("It came through the API, so two different people have to click."))
        if signers.has_approver and approval.from_api:
            parts.append(say("Any other of the staff can now confirm it."))
        elif signers.has_approver:
            turn = say(
                "{editor} set these terms as an approver. It is carried out once {person} confirms them."
            )
            parts.append(turn.format(editor=mention(approval.last_author), person=requester))
        elif self.approvers_to_call:
            if signers.must_verify and not approval.from_api:
                parts.append(
                    say("First {person} has to say that they verified the customer.", person=requester)
                )
            parts.append(say("It needs an approver: {people}.", people=mentions(self.approvers_to_call)))
        elif self.approvers:
            parts.append(say("It needs an approver other than the person who asked, and there is none."))
        else:
            parts.append(say("It needs an approver, and none is set."))
        return " ".join(parts)


def _rows(proposal: Proposal) -> tuple[list[str], list[str]]:
    """Those that fit side by side, and those that need the whole width."""
    wide = [
        row
        for row in proposal.details
        if row.before or row.exact or len(row.value) > _WIDE or "\n" in row.value
    ]
    # Staff read a card out to whoever asked, and a gift's recipient must learn nothing of the buyer.
    named = proposal.customer.name and not proposal.gift
    cells = [f"*{say('Customer')}*\n{escape(proposal.customer.name)}"] if named else []
    return [*cells, *(_row(row) for row in proposal.details if row not in wide)], list(map(_row, wide))


def _row(row: Detail) -> str:
    if row.exact:
        # The joiner keeps a value's own backticks from ending the block.
        unbroken = escape(row.value).replace("`", "`\u2060")
        return f"*{escape(worded(row.label))}*\n```{unbroken}```"
    value = escape(worded(row.value))
    if row.before is not None:
        value = say("Before: {old}\nAfter: {new}", old=escape(worded(row.before)), new=value)
    return f"*{escape(worded(row.label))}*\n{value}"
