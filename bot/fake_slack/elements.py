"""Block Kit's interactive elements, as Slack checks them."""

import re
import secrets
from collections.abc import Callable, Collection
from typing import Any

from bot.fake_slack import shapes
from bot.fake_slack.directory import Json
from bot.fake_slack.shapes import ANY_TEXT, PLAIN, Invalid

_MOST_OPTIONS = {
    "static_select": 100,
    "multi_static_select": 100,
    "checkboxes": 10,
    "radio_buttons": 10,
    "overflow": 5,
}
CHOICES = ("static_select", "multi_static_select", "checkboxes", "radio_buttons")
MULTIPLE_CHOICE = ("multi_static_select", "checkboxes")
TYPED = ("plain_text_input", "number_input", "email_text_input")
MODAL_ONLY = ("number_input", "email_text_input")
WHOLE_NUMBER = re.compile(r"-?[0-9]+")
NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")
_ANY_INPUT = "action_id placeholder initial_value focus_on_load"


def check_element(element: Any, at: str, allowed: Collection[str]) -> None:
    _CHECKS[shapes.kind(element, at, allowed)](element, at)
    shapes.text(element, "placeholder", at, 150, PLAIN)
    shapes.string(element, "action_id", at, 255)
    element.setdefault("action_id", secrets.token_urlsafe(4))
    if "confirm" in element:
        dialog = shapes.fields(element["confirm"], f"{at}/confirm", "title text confirm deny", "style")
        for key, longest in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
            shapes.text(dialog, key, f"{at}/confirm", longest, ANY_TEXT if key == "text" else PLAIN)


def _button(button: Json, at: str) -> None:
    shapes.fields(button, at, "type text", "action_id value url style confirm accessibility_label")
    _button_face(button, at)
    shapes.string(button, "url", at, 3000)
    if not re.match(r"[a-z][a-z0-9+.-]*:\S+$", button.get("url", "about:blank")):
        raise Invalid(f"{at}/url", "invalid url")
    shapes.one_of(button.get("style", "primary"), f"{at}/style", ("primary", "danger"))


def _button_face(button: Json, at: str) -> None:
    shapes.text(button, "text", at, 75, PLAIN)
    shapes.string(button, "value", at, 2000)
    shapes.string(button, "accessibility_label", at, 75)


def _feedback(element: Json, at: str) -> None:
    shapes.fields(element, at, "type positive_button negative_button", "action_id")
    for side in ("positive_button", "negative_button"):
        button = shapes.fields(element[side], f"{at}/{side}", "text value", "accessibility_label")
        _button_face(button, f"{at}/{side}")


def _icon_button(button: Json, at: str) -> None:
    optional = "action_id value confirm accessibility_label visible_to_user_ids"
    shapes.fields(button, at, "type icon text", optional)
    shapes.one_of(button["icon"], f"{at}/icon", ("trash",))
    _button_face(button, at)


def _text_input(element: Json, at: str) -> None:
    shapes.fields(element, at, "type", f"{_ANY_INPUT} multiline min_length max_length")
    shapes.string(element, "initial_value", at, 3000, shortest=0)
    for limit in ("min_length", "max_length"):
        if element.get(limit, 0) not in range(3001):
            raise Invalid(f"{at}/{limit}", "must be a whole number up to 3000")


def _email_input(element: Json, at: str) -> None:
    shapes.fields(element, at, "type", _ANY_INPUT)
    shapes.string(element, "initial_value", at, 3000)


def _number_input(element: Json, at: str) -> None:
    shapes.fields(element, at, "type is_decimal_allowed", f"{_ANY_INPUT} min_value max_value")
    number = NUMBER if element["is_decimal_allowed"] else WHOLE_NUMBER
    for key in ("initial_value", "min_value", "max_value"):
        if key in element and not (isinstance(element[key], str) and number.fullmatch(element[key])):
            raise Invalid(f"{at}/{key}", "must be a number of the allowed kind, in a string")
    if float(element.get("min_value", "-inf")) > float(element.get("max_value", "inf")):
        raise Invalid(f"{at}/min_value", "can't be greater than max_value")


def _options(element: Json, at: str) -> None:
    kind = element["type"]
    texts = ANY_TEXT if kind in ("checkboxes", "radio_buttons") else PLAIN
    for option_at, option in shapes.items(element["options"], f"{at}/options", _MOST_OPTIONS[kind]):
        shapes.fields(
            option, option_at, "text value", "description url" if kind == "overflow" else "description"
        )
        shapes.text(option, "text", option_at, 75, texts)
        shapes.text(option, "description", option_at, 75, texts)
        shapes.string(option, "value", option_at, 150)
    shapes.distinct([option["value"] for option in element["options"]], f"{at}/options", "value")


def _overflow(element: Json, at: str) -> None:
    shapes.fields(element, at, "type options", "action_id confirm")
    _options(element, at)


def _choice(element: Json, at: str) -> None:
    kind = element["type"]
    initial = "initial_options" if kind in MULTIPLE_CHOICE else "initial_option"
    optional = f"action_id focus_on_load confirm {initial}"
    optional += " placeholder" if kind.endswith("select") else ""
    optional += " max_selected_items" if kind == "multi_static_select" else ""
    shapes.fields(element, at, "type options", optional)
    _options(element, at)
    if initial in element:
        chosen = element[initial] if kind in MULTIPLE_CHOICE else [element[initial]]
        for _, option in shapes.items(chosen, f"{at}/{initial}", _MOST_OPTIONS[kind]):
            if option not in element["options"]:
                raise Invalid(f"{at}/{initial}", "must exactly match one of the options")


_CHECKS: dict[str, Callable[[Json, str], None]] = {
    "button": _button,
    "feedback_buttons": _feedback,
    "icon_button": _icon_button,
    "overflow": _overflow,
    "plain_text_input": _text_input,
    "email_text_input": _email_input,
    "number_input": _number_input,
    **dict.fromkeys(CHOICES, _choice),
}
