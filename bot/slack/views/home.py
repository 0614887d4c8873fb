"""What App Home adds to the queue for approvers: the rules and the documents."""

from collections.abc import Sequence

from bot.inbox.ui_actions import ActionId
from bot.locale import say, worded
from bot.slack.views.blocks import DIVIDER, Block, actions, button, context, fields, header, plain
from bot.slack.views.markup import escape
from bot.slack.views.order_card import titled
from tools import Money
from tools.rules.settings import Returns
from tools.values.text import _

NEW_DOCUMENT = "+"
RULES, LIMITS, VOICE = "rules", "limits", "voice"
FORMS = {RULES: _("Change rules"), LIMITS: _("Limits by action"), VOICE: _("Tone and emails")}


def settings_blocks(rules: Returns, limit: Money, documents: Sequence[tuple[str, str]]) -> list[Block]:
    """`documents` are pairs of a button's value and a name."""
    windows = [f"{escape(name)}: {_days(days)}" for name, days in rules.category_window_days.items()]
    cells = [
        titled(say("Return window"), _days(rules.window_days), *windows[:10]),
        titled(say("Self-approval limit"), escape(str(limit))),
    ]
    if rules.fee or rules.fee_percent:
        fees = [str(Money(amount=rules.fee, currency=limit.currency))] if rules.fee else []
        fees += [f"{rules.fee_percent}%"] if rules.fee_percent else []
        cells.append(titled(say("Return fee"), escape(" + ".join(fees))))
    if holidays := [f"{escape(each.name)}: {each.return_until}" for each in rules.holiday_windows]:
        cells.append(titled(say("Holiday returns until"), *holidays[-5:]))
    buttons = [
        button(worded(FORMS[RULES]), ActionId.RULES, RULES),
        *(button(worded(FORMS[form]), f"{ActionId.RULES}:{form}", form) for form in (LIMITS, VOICE)),
        button(say("Add a document"), ActionId.DOCUMENT, NEW_DOCUMENT),
    ]
    if documents:
        buttons.append(
            {
                "type": "static_select",
                "action_id": f"{ActionId.DOCUMENT}:edit",
                "placeholder": plain(say("Edit a document"), 150),
                "options": [{"text": plain(name, 75), "value": value} for value, name in documents[:100]],
            }
        )
    note = say("A change here goes into the audit trail, and the other approvers are told.")
    return [DIVIDER, header(say("Rules and documents")), *fields(cells), actions(*buttons), context(note)]


def _days(days: int | str) -> str:
    return say("unlimited") if days == "unlimited" else say("{days} days", days=days)
