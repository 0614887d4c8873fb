"""Whether a card still says what would happen: its operation is asked again, and the terms are compared."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bot.toolbox.tool_runner import Nobody, ToolRunner
from tools import TOOLS, Failed, Ok, Proposal, Result, Rules
from tools.core.proposal import ToolCall
from tools.operations.send_reply import SendReply
from tools.values.text import _, joined


class ShopAway(Exception):
    """There is no telling for now. The text is for staff."""


class NoLongerPossible(Exception):
    """The operation refuses. The text is its reason, for staff."""


async def fresh_proposal(
    runner: ToolRunner, tool: str, arguments: Mapping[str, Any], under: Rules | None = None
) -> Proposal:
    """What the operation proposes now, under today's rules or the given ones."""
    result: Result[Any]
    if under is None or tool not in TOOLS:
        result = await runner.run(tool, arguments, proposing=True)
    else:
        result = await TOOLS[tool].run(replace(runner.context("", Nobody()), rules=under), arguments)
    if isinstance(result, Ok):
        assert isinstance(result.value, Proposal)
        return result.value
    raise (ShopAway if isinstance(result, Failed) and result.retryable else NoLongerPossible)(result.reason)


def what_changed(shown: Proposal, fresh: Proposal) -> str:
    """For staff, once the terms are known to differ."""
    if isinstance(shown.change, ToolCall):
        return _("The tool's settings or the customer have changed since this card was made.")
    if isinstance(shown.change, SendReply):
        return _("The recipient has changed since this card was made.")
    if shown.notifies_customer not in (None, fresh.notifies_customer):
        return _("Whether the shop emails the customer has changed since this card was made.")
    return joined([_("The order has changed since this card was made."), *_differences(shown, fresh)])


def _differences(shown: Proposal, fresh: Proposal) -> Iterator[str]:
    for row in fresh.details:
        if row not in shown.details:
            value = _("{old} → {new}", old=row.before, new=row.value) if row.before else row.value
            yield _("{label} is now: {value}.", label=row.label, value=value)
    if fresh.money != shown.money:
        yield _("Money is now: {money}", money=fresh.money)
    if fresh.rule != shown.rule:
        yield _("Rule is now: {rule}", rule=fresh.rule)
