"""The orders on a batch's card. They are drawn from each one's own record, so an erasure shows at once."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.approvals.record import Approval, Details, State
from bot.locale import say, worded
from bot.slack.views.markup import escape
from tools import Proposal
from tools.core.batch import total_text
from tools.core.proposal import Batch, Detail
from tools.values.text import Text, _

SPELLED_OUT = 10  # up to this many orders get a line each
MOST_REASONS = 12

_WAITING = (State.POSTING, State.PENDING)
_CLOSED = {
    State.REPLACED: _("A newer card replaced it."),
    State.WITHDRAWN: _("The customer's details were erased."),
    State.REFUSED: _("The shop did not make this change."),
}
_STANDINGS = {
    "done": _(":white_check_mark: *Done ({count})*"),
    "executing": _(":hourglass_flowing_sand: *Waiting for the shop ({count})*"),
    "refund_sent": _(":hourglass_flowing_sand: *Refund on its way, not settled ({count})*"),
    "refund_failed": _(":warning: *Refund failed ({count})*"),
    "refund_manual": _(":warning: *Pay by hand ({count})*"),
    "partly_done": _(":warning: *Partly done: check these in the shop ({count})*"),
    "unknown": _(":question: *Outcome unknown: check these in the shop ({count})*"),
}


@dataclass(frozen=True)
class BatchOrders:
    head: Approval
    batch: Batch
    members: Sequence[tuple[Approval, Details | None]]

    @property
    def included(self) -> list[tuple[Approval, Proposal]]:
        """Those that are to be changed, or were."""
        on_it = {*_WAITING, State.EXECUTING, State.DONE, State.UNKNOWN}
        on_it |= {self.head.state} - {State.STALE}  # a rejected card still shows what it was for
        return [(each, its.proposal) for each, its in self.members if its and each.state in on_it]

    @property
    def shared_rows(self) -> list[Detail]:
        """Such as the reason."""
        first, *rest = [proposal.details for _each, proposal in self.included] or [()]
        return [row for row in first if all(row in others for others in rest)]

    def parts(self) -> list[str]:
        """As mrkdwn, for a section each."""
        was_approved = self.head.state in (State.EXECUTING, State.DONE)
        return [*(self._progress() if was_approved else self._terms()), self._left_out()]

    def summary(self) -> str:
        done = [each.amount for each, _its in self.members if each.standing == "done"]
        line = say("{done} of {count} orders done.", done=len(done), count=len(self.members))
        total = worded(total_text(done))
        return f"{line} {say('{total} in all.', total=total)}" if total else line

    def _terms(self) -> list[str]:
        if not (included := self.included):
            return []
        total = worded(total_text(each.amount for each, _proposal in included))
        title = say("*Orders ({count})*", count=len(included))
        lines = [f"{title} · {say('{total} in all.', total=total)}" if total else title]
        if len(included) <= SPELLED_OUT:
            lines += [self._line(each, proposal) for each, proposal in included]
        else:
            by_amount = _grouped((str(each.amount) if total else "", each) for each, _proposal in included)
            lines += [f"• {amount}: {ids}" if amount else ids for amount, ids in by_amount.items()]
            lines += [say("For example:"), self._line(*included[0])]
        warnings = {
            say("Another card is open on: {orders}"): [each for each, _p in included if each.other_cards],
            say("An exception to a rule: {orders}"): [each for each, its in included if its.exception],
        }
        lines += [f":warning: {text.format(orders=_ids(some))}" for text, some in warnings.items() if some]
        return ["\n".join(lines)]

    def _line(self, member: Approval, proposal: Proposal) -> str:
        shared = self.shared_rows
        own = [f"{worded(row.label)}: {worded(row.value)}" for row in proposal.details if row not in shared]
        facts = " · ".join([worded(proposal.money), *own]).replace("\n", "; ")
        return f"• *{_ids([member])}* {escape(facts)}"

    def _progress(self) -> list[str]:
        parts = []
        for standing, title in _STANDINGS.items():
            if some := [each for each, _its in self.members if each.standing == standing]:
                parts.append(f"{worded(title.filled(count=len(some)))}\n{_ids(some)}")
        return parts

    def _left_out(self) -> str:
        entries = [(each.order_id, each.why) for each in self.batch.left_out]
        included = {each.id for each, _proposal in self.included}
        for each, details in self.members:
            if each.id not in included and each.standing not in _STANDINGS:
                why = _CLOSED.get(each.state, "") if details else _CLOSED[State.WITHDRAWN]
                entries.append((each.order_id or "", (details and details.remark) or why))
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for order_id, why in entries:  # a reason that differs only in the order's id is said once
            source = why.source if isinstance(why, Text) else why
            groups[json.dumps(source).replace(json.dumps(order_id), "")].append((order_id, why))
        lines = []
        for number, ((first, why), *rest) in enumerate(groups.values()):
            line = f"• {first}: {worded(why)[:300]}" if number < MOST_REASONS else f"• {first}"
            same = rest and say("The same for {orders}.", orders=", ".join(each for each, _why in rest))
            lines.append(escape(f"{line} {same}" if same else line))
        return "\n".join([say("*Left out ({count})*", count=len(entries)), *lines]) if entries else ""


def _ids(members: Iterable[Approval]) -> str:
    return escape(", ".join(each.order_id or "" for each in members))


def _grouped(members: Iterable[tuple[str, Approval]]) -> dict[str, str]:
    groups = defaultdict(list)
    for name, each in members:
        groups[name].append(each)
    return {name: _ids(some) for name, some in groups.items()}
