"""The buttons of a card, with the value that ties a click to its record, and those of look-ups."""

import re
from enum import StrEnum

from bot.approvals.record import Approval
from bot.inbox.ui_actions import ActionId
from bot.locale import say
from bot.slack.views.blocks import Block, button


class Button(StrEnum):
    APPROVE = "approval_approve"
    REJECT = "approval_reject"
    EDIT = "approval_edit"
    RENEW = "approval_renew"
    REASON = "approval_reason"


OPERATIONS = {
    "return_items": "Return items",
    "exchange_items": "Exchange items",
    "complete_return": "Complete the return",
    "cancel_order": "Cancel order",
    "change_order_address": "Change address",
    "change_order_items": "Change items",
    "change_order_payment": "Change payment",
    "replace_items": "Send again",
    "refund_items": "Refund, no return",
    "change_customer_address": "Change default address",
}


def operation_button(tool: str, subject: str) -> Block:
    return button(say(OPERATIONS[tool]), f"{ActionId.OPERATE}:{tool}", f"{tool} {subject}")


def look_button(label: str, verb: str, subject: str) -> Block:
    """Does what the slash command would with these words."""
    return button(label, f"{ActionId.LOOK}:{verb}", f"{verb} {subject}")


def button_value(approval: Approval) -> str:
    return approval.action_id


def approval_id_in(value: str) -> str:
    """Safe to use in a key, whatever the value holds."""
    match = re.fullmatch(r"([0-9a-f]{24})\.\d+", value)
    return match[1] if match else "none"
