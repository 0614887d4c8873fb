"""Buttons under an answer. Clicking one says its text, as if the clicker had typed it."""

from collections.abc import Sequence

from bot.slack.views.blocks import Content, actions, button, content

ACTION_PREFIX = "choice_"
MAX_CHOICES = 25
MAX_VALUE = 2000


def with_choices(message: Content, choices: Sequence[tuple[str, str]]) -> Content:
    """Each choice is a label and a text."""
    fitting = [(label, text) for label, text in choices if len(text) <= MAX_VALUE][:MAX_CHOICES]
    buttons = [button(label, f"{ACTION_PREFIX}{index}", text) for index, (label, text) in enumerate(fitting)]
    return content(message.text, [*message.blocks, actions(*buttons)]) if buttons else message
