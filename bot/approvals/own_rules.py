"""Nobody's own request gains from a rule that they changed in App Home."""

from bot.approvals.record import Approval, Details
from bot.approvals.terms import NoLongerPossible, fresh_proposal
from bot.config.policy import Policy, PolicyFile
from bot.toolbox.tool_runner import ToolRunner
from tools import Rules
from tools.model.changes import Change
from tools.operations.return_items import ReturnItems
from tools.values.text import _

OWN_RULE = _("It relies on a rule that was loosened in App Home by someone who may have asked for it.")


def without_own_changes(policy: PolicyFile, approval: Approval) -> Policy:
    """The API's caller may be anyone."""
    return policy.without_changes_by(None if approval.from_api else approval.authors)


def _are_alike(one: Rules, other: Rules) -> bool:
    """Where two category windows fit, their order decides."""
    return one == other and list(one.returns.category_window_days) == list(other.returns.category_window_days)


async def gains_from_own_rule(
    approval: Approval, details: Details, policy: PolicyFile, runner: ToolRunner
) -> bool:
    """Whether anyone may confirm it now, but under the return rules as they were it needed an approver or
    paid a higher fee. Raises ShopAway.
    """

    async def plain_change(rules: Rules) -> Change | None:
        try:
            proposal = await fresh_proposal(runner, approval.tool, details.arguments, rules)
        except NoLongerPossible:
            return None
        return proposal.change if proposal.own_limit_lifts or not proposal.needs_approver else None

    now, before = policy.current.rules, without_own_changes(policy, approval).rules
    if approval.server or approval.members or _are_alike(now, before):
        return False
    earlier, current = await plain_change(before), await plain_change(now)
    if isinstance(earlier, ReturnItems) and isinstance(current, ReturnItems):
        return current.fee < earlier.fee
    return earlier is None and current is not None
