"""What a card says in place of its buttons, once it no longer waits."""

from bot.approvals.record import SECONDED, VERIFIED_CUSTOMER, Approval, Details, Event, State
from bot.locale import say, worded
from bot.slack.views.dates import when
from bot.slack.views.markup import escape, mention, mentions
from tools.model.orders import RefundStatus
from tools.values.text import _

# Said wherever an outcome is told, as a shop's own summary may call any of these "refunded".
UNPAID_REFUNDS: dict[RefundStatus | None, str] = {
    "sent": _("The refund is on its way and has not settled yet."),
    "failed": _(
        "The refund failed, and the customer has not been paid. "
        "The order now has an open case for it: completing that return pays it."
    ),
    "manual": _(
        "The refund is only recorded, and no money has moved. Someone has to pay the customer by hand."
    ),
}
CHECK_THE_REPLY = _("Please check the ticket or the mail server's log; I will not send it again.")


def outcome(approval: Approval, details: Details | None, progress: str = "") -> str:
    """`progress` is a batch's."""
    remark = f" {escape(worded(details.remark))}" if details and details.remark else ""
    trace = f"Trace `{approval.steps[-1].trace_id}`" if approval.steps else ""
    nothing, check = say("Nothing was changed."), say("Check there before anyone asks again.")
    server = escape(approval.server or "")
    if approval.is_reply:
        nothing = say("Nothing was sent.")
    match approval.state:
        case State.EXECUTING if approval.is_reply:
            return f":hourglass_flowing_sand: {_approved(approval)} {say('Sending.')}"
        case State.UNKNOWN if approval.is_reply:
            unknown = say("*Outcome unknown.* The reply may or may not have gone out.")
            return f":question: {unknown} {worded(CHECK_THE_REPLY)}\n{_approved(approval)} {trace}"
        case State.REFUSED if approval.is_reply:
            return f":no_entry_sign: {say('*Not sent.*')}{remark} {trace}"
        case State.EXECUTING if approval.members:
            return f":hourglass_flowing_sand: {say('*Under way.*')} {progress}\n{_approved(approval)}"
        case State.DONE if approval.members:
            sign = ":warning:" if approval.unfinished else ":white_check_mark:"
            return f"{sign} {say('*Finished.*')} {progress}\n{_approved(approval)}"
        case State.EXECUTING if server:
            waiting = say("Waiting for {server}.", server=server)
            return f":hourglass_flowing_sand: {_approved(approval)} {waiting}"
        case State.UNKNOWN if server:
            unknown = say("*Outcome unknown.* {server} did not answer.", server=server)
            return f":question: {unknown} {check}\n{_approved(approval)} {trace}"
        case State.REFUSED if server:  # an error from a foreign tool does not prove that nothing changed
            error = say("*{server} reported an error.*", server=server)
            return f":no_entry_sign: {error}{remark} {check} {trace}"
        case State.DONE:
            if details and details.voucher:
                remark += " " + say("Give them this code: {code}", code=escape(details.voucher))
            return f"{_done(approval)}{remark}\n{_approved(approval)}"
        case State.POSTING | State.PENDING:
            return say("Still open, but I can't show it here. Ask again in an internal channel.")
        case State.EXECUTING:
            return f":hourglass_flowing_sand: {_approved(approval)} {say('Waiting for the shop.')}"
        case State.UNKNOWN:
            unknown = say(
                "*Outcome unknown.* The shop did not say whether it made this change. "
                "Check the order there before anyone asks again."
            )
            return f":question: {unknown}\n{_approved(approval)} {trace}"
        case State.REFUSED:
            return f":no_entry_sign: {say('*The shop did not make this change.*')}{remark} {nothing} {trace}"
        case State.STALE:
            return f":no_entry_sign: {say('*No longer valid.*')}{remark} {nothing}"
        case State.REJECTED:
            rejected = say("*Rejected* by {person}, {time}.", **_who_and_when(approval, Event.REJECTED))
            return f":x: {rejected} {nothing}" + (f"\n{say('Reason:')}{remark}" if remark else "")
        case State.REPLACED:
            return f":information_source: {say('*Replaced* by a newer card.')} {nothing}"
        case State.EXPIRED:
            return f":hourglass_flowing_sand: {say('*Expired* without an answer.')} {nothing}"
        case State.WITHDRAWN:
            return f":no_entry_sign: {say('*Withdrawn.*')} {nothing}"


def _done(approval: Approval) -> str:
    summary = escape(worded(approval.summary or ""))
    if approval.reference and approval.reference not in summary:
        summary += " " + say("Reference: {reference}.", reference=escape(approval.reference))
    unpaid = worded(UNPAID_REFUNDS.get(approval.refund, ""))
    if approval.unfinished:
        return f":warning: {say('*Partly done.*')} {summary} {unpaid}".rstrip()
    match approval.refund:
        case "sent":
            return f":hourglass_flowing_sand: {say('*Refund pending.*')} {unpaid}\n{summary}"
        case "failed":
            return f":warning: {say('*Refund failed.*')} {unpaid}\n{summary}"
        case "manual":
            return f":warning: {say('*Pay by hand.*')} {unpaid}\n{summary}"
    return f":white_check_mark: {say('*Done.*')} {summary}"


def _approved(approval: Approval) -> str:
    step, values = approval.last(Event.APPROVED), _who_and_when(approval, Event.APPROVED)
    marks = step.marks if step else ()
    verifiers = [
        each.user for each in approval.confirmations if each.user and VERIFIED_CUSTOMER in each.marks
    ]
    if VERIFIED_CUSTOMER in marks:
        lines = [say("Approved by {person}, who verified the customer, {time}.", **values)]
    else:
        lines = [say("Approved by {person}, {time}.", **values)]
    if verifiers:
        lines.append(say("{person} verified the customer.", person=mentions(verifiers)))
    elif approval.confirmers:
        lines.append(say("{person} confirmed it first.", person=mentions(approval.confirmers)))
    elif SECONDED in marks:
        lines.append(say("{person} set these terms as an approver.", person=mention(approval.last_author)))
    return " ".join(lines)


def _who_and_when(approval: Approval, event: Event) -> dict[str, str]:
    step = approval.last(event)
    assert step is not None and step.user is not None
    return {"person": mention(step.user), "time": when(step.at)}
