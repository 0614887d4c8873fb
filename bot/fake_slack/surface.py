"""What messages, modals and App Home share: blocks with elements that a person acts on and fills in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from bot.fake_slack.block_kit import elements_of
from bot.fake_slack.directory import Json
from bot.fake_slack.elements import CHOICES, MULTIPLE_CHOICE, NUMBER, TYPED, WHOLE_NUMBER
from bot.fake_slack.errors import NotPossible

Entry: TypeAlias = str | Sequence[str]
Entries: TypeAlias = Mapping[str, Entry]  # by block id


class Surface:
    blocks: list[Json]

    @property
    def all_buttons(self) -> list[Json]:
        """In reading order. Each thumb of a feedback element counts as one."""
        return [button for block in self.blocks for button in _buttons_of(block)]

    @property
    def buttons(self) -> dict[str, Json]:
        """The ordinary buttons, by action id."""
        return {each["action_id"]: each for each in self.all_buttons if each["type"] == "button"}

    @property
    def inputs(self) -> dict[str, Json]:
        """The input blocks, by block id."""
        return {block["block_id"]: block for block in self.blocks if block["type"] == "input"}

    def press(self, action_id: str, value: str | None) -> Json:
        """The action that a click sends. Among buttons with one id, `value` tells which."""
        found = [
            (block["block_id"], button)
            for block in self.blocks
            for button in _buttons_of(block)
            if button["action_id"] == action_id
        ]
        if not found and value is None:
            raise NotPossible(f"There is no button {action_id}.")
        gone = {"type": "button", "action_id": action_id, "text": {"type": "plain_text", "text": action_id}}
        exact = [each for each in found if each[1].get("value") == value]
        block_id, button = (exact or found or [("gone", gone)])[0]
        action = {
            key: button[key] for key in ("type", "action_id", "text", "value", "style") if key in button
        }
        return action | {"block_id": block_id} | ({} if value is None else {"value": value})

    def choose(self, action_id: str, entry: Entry) -> Json:
        """The action that a menu, radio buttons or checkboxes send when they change."""
        wanted = {entry} if isinstance(entry, str) else set(entry)
        for block in self.blocks:
            for element in elements_of(block):
                offered = {option["value"] for option in element.get("options", ())}
                if element["action_id"] == action_id and offered and wanted <= offered:
                    if block["type"] == "input" and not block.get("dispatch_action"):
                        raise NotPossible(f"{action_id} sends nothing until its form is submitted.")
                    return {"action_id": action_id, "block_id": block["block_id"], **_state(element, entry)}
        raise NotPossible(f"There is no menu {action_id} with that choice.")

    def state(self, entries: Entries, action: Json | None = None) -> Json:
        """What the fields hold: the choice just made, else these entries, else their initial values."""
        if unknown := set(entries) - set(self.inputs):
            raise NotPossible(f"The form has no input {min(unknown)}.")
        values: Json = {}
        for block in self.blocks:
            for element in elements_of(block):
                if element["type"] not in TYPED + CHOICES:
                    continue
                held = _state(element, entries.get(block["block_id"]))
                if action and (action["block_id"], action["action_id"]) == (
                    block["block_id"],
                    element["action_id"],
                ):
                    held = {key: action[key] for key in held}
                values.setdefault(block["block_id"], {})[element["action_id"]] = held
        return values

    def problems(self, state: Json) -> dict[str, str]:
        """The errors that Slack's client finds by itself."""
        found = {}
        for block_id, block in self.inputs.items():
            (held,) = state[block_id].values()
            (value,) = (held[key] for key in held if key != "type")
            if problem := _problem(block, value):
                found[block_id] = problem
        return found


def _buttons_of(block: Json) -> list[Json]:
    buttons = []
    for element in elements_of(block):
        if element["type"] == "feedback_buttons":
            shared = {"type": element["type"], "action_id": element["action_id"]}
            buttons += [shared | element[side] for side in ("positive_button", "negative_button")]
        elif element["type"] in ("button", "icon_button"):
            buttons.append(element)
    return buttons


def _state(element: Json, entry: Entry | None) -> Json:
    kind = element["type"]
    if kind in TYPED:
        if not isinstance(entry, str | None):
            raise NotPossible("A text field takes one text.")
        return {"type": kind, "value": (element.get("initial_value") if entry is None else entry) or None}
    several = kind in MULTIPLE_CHOICE
    if entry is None:
        chosen = element.get("initial_options", []) if several else [element.get("initial_option")]
    else:
        options = {option["value"]: option for option in element["options"]}
        picked = [value for value in ([entry] if isinstance(entry, str) else entry) if value]
        if not set(picked) <= set(options) or (len(picked) > 1 and not several):
            raise NotPossible(f"Choose {'among' if several else 'one of'}: {', '.join(options)}.")
        chosen = [options[value] for value in picked]
    if several:
        return {"type": kind, "selected_options": chosen}
    return {"type": kind, "selected_option": next(iter(chosen), None)}


def _problem(block: Json, value: Any) -> str | None:
    element = block["element"]
    if not value:
        return None if block.get("optional") else "This field is required."
    if element["type"] == "number_input":
        return _number_problem(element, value)
    if element["type"] == "email_text_input" and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", value):
        return "Enter an email address."
    if isinstance(value, str):
        shortest, longest = element.get("min_length", 1), element.get("max_length", 3000)
        if not shortest <= len(value) <= longest:
            return f"Enter {shortest} to {longest} characters."
    if isinstance(value, list) and len(value) > element.get("max_selected_items", len(value)):
        return f"Choose at most {element['max_selected_items']}."
    return None


def _number_problem(element: Json, value: str) -> str | None:
    if not (NUMBER if element["is_decimal_allowed"] else WHOLE_NUMBER).fullmatch(value):
        return "Enter a number." if element["is_decimal_allowed"] else "Enter a whole number."
    if float(value) < float(element.get("min_value", "-inf")):
        return f"Enter {element['min_value']} or more."
    if float(value) > float(element.get("max_value", "inf")):
        return f"Enter {element['max_value']} or less."
    return None
