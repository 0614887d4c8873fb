"""Buttons under an answer. Clicking one says its text, as if the clicker had typed it."""

import json
from collections.abc import Mapping, Sequence

from bot.inbox.ui_actions import ActionId
from bot.slack.views.blocks import Content, actions, button, content

ACTION_PREFIX = "choice_"
MAX_CHOICES = 25
MAX_VALUE = 2000
FILLED = " ?"  # in a form button's value, what comes before the values as JSON
_LONGEST_FILLING = 800  # the form carries it in its metadata


def with_choices(message: Content, choices: Sequence[tuple[str, str]]) -> Content:
    """Each choice is a label and a text."""
    fitting = [(label, text) for label, text in choices if len(text) <= MAX_VALUE][:MAX_CHOICES]
    buttons = [button(label, f"{ACTION_PREFIX}{index}", text) for index, (label, text) in enumerate(fitting)]
    return content(message.text, [*message.blocks, actions(*buttons)]) if buttons else message


def with_forms(message: Content, forms: Sequence[tuple[str, str, Mapping[str, object]]]) -> Content:
    """Each is a label, a tool with its subject, and the values that its form opens with."""
    buttons = []
    for index, (label, value, filled) in enumerate(forms[:MAX_CHOICES]):
        filling = FILLED + json.dumps({k: v for k, v in filled.items() if v}, default=str)
        value += filling if len(filling) <= _LONGEST_FILLING else ""
        buttons.append(button(label, f"{ActionId.OPERATE}:{index}", value))
    return content(message.text, [*message.blocks, actions(*buttons)]) if buttons else message
