"""The buttons of a card, with the value that ties a click to its record, and those of look-ups."""

import re
from enum import StrEnum

from bot.approvals.record import Approval
from bot.inbox.ui_actions import ActionId
from bot.locale import worded
from bot.slack.views.blocks import Block, button
from tools import OPERATIONS


class Button(StrEnum):
    APPROVE = "approval_approve"
    APPROVE_ALL = "approval_all"
    REJECT = "approval_reject"
    EDIT = "approval_edit"
    RENEW = "approval_renew"
    REASON = "approval_reason"


def operation_button(tool: str, subject: str, label: str | None = None) -> Block:
    return button(worded(label or OPERATIONS[tool].button), f"{ActionId.OPERATE}:{tool}", f"{tool} {subject}")


def look_button(label: str, verb: str, subject: str) -> Block:
    """Does what the slash command would with these words."""
    return button(label, f"{ActionId.LOOK}:{verb}", f"{verb} {subject}")


def button_value(approval: Approval) -> str:
    return approval.action_id


def approval_id_in(value: str) -> str:
    """Safe to use in a key, whatever the value holds."""
    match = re.fullmatch(r"([0-9a-f]{24})\.\d+", value)
    return match[1] if match else "none"
