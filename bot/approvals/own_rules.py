"""Nobody's own request gains from a rule that they changed in App Home."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from bot.approvals.record import Approval, Details
from bot.config.policy import Policy, PolicyFile
from tools import Failed, Ok, Result, Rules

ProposeUnder = Callable[[Rules, str, Mapping[str, Any]], Awaitable[Result[Any]]]

OWN_RULE = "It relies on a rule that was loosened in App Home by someone who may have asked for it."


class ShopAway(Exception):
    pass


def without_own_changes(policy: PolicyFile, approval: Approval) -> Policy:
    """The API's caller may be anyone."""
    return policy.without_changes_by(None if approval.from_api else approval.authors)


def _are_alike(one: Rules, other: Rules) -> bool:
    """Where two category windows fit, their order decides."""
    return one == other and list(one.returns.category_window_days) == list(other.returns.category_window_days)


async def gains_from_own_rule(
    approval: Approval, details: Details, policy: PolicyFile, propose_under: ProposeUnder
) -> bool:
    """Whether anyone may confirm it now, but not under the return rules as they were. Raises ShopAway."""

    async def is_plain(rules: Rules) -> bool:
        result = await propose_under(rules, approval.tool, details.arguments)
        if isinstance(result, Failed) and result.retryable:
            raise ShopAway(result.reason)
        return isinstance(result, Ok) and not result.value.needs_approver

    now, before = policy.current.rules, without_own_changes(policy, approval).rules
    if approval.server or _are_alike(now, before):
        return False
    return not await is_plain(before) and await is_plain(now)
