"""What follows from a connector's `Abilities` for tools and rules."""

from tools.core.read_only import READ_ONLY
from tools.model.changes import CHANGES
from tools.model.shop import Abilities
from tools.rules.settings import Rules
from tools.values.text import _

SEND_REPLY = "send_reply"  # the one operation that is not the shop's to carry out
_OPEN_TICKETS = ("create_ticket", "urge_shipment")


def is_offered(tool: str, abilities: Abilities) -> bool:
    """Whether the shop could do it, were it not set to read-only."""
    if tool == "find_orders":
        return abilities.finds_orders
    return tool not in CHANGES or tool == SEND_REPLY or tool in abilities.changes


def why_not(tool: str, effect: str, abilities: Abilities) -> str | None:
    """The sentence for staff when the tool may not run at all."""
    if abilities.read_only and (effect == "write" or tool in _OPEN_TICKETS):
        return READ_ONLY
    return (
        None
        if effect == "read" or is_offered(tool, abilities)
        else _("That change cannot be made in this shop from here.")
    )


def possible_rules(rules: Rules, abilities: Abilities) -> Rules:
    """Without the refund destinations that the shop does not have."""
    if abilities.store_credit:
        return rules
    refunds = rules.refunds.model_copy(update={"to": ("original",), "gifts_to_store_credit": False})
    return rules.model_copy(update={"refunds": refunds})
