"""Block Kit's blocks and views, as Slack checks them."""

import copy
import json
import secrets
from collections.abc import Callable, Iterator
from typing import Any, Literal

from bot.fake_slack import shapes
from bot.fake_slack.directory import Json
from bot.fake_slack.elements import CHOICES, MODAL_ONLY, TYPED, check_element
from bot.fake_slack.errors import Refused
from bot.fake_slack.shapes import ANY_TEXT, PLAIN, Invalid

_MESSAGE_BLOCKS = 50
_VIEW_BLOCKS = 100
_VIEW_BYTES = 250_000
_MARKDOWN_CHARACTERS = 12_000
_MESSAGE_ONLY = ("markdown", "context_actions")


def checked_blocks(blocks: Any) -> list[Json]:
    """A message's blocks as Slack stores them, with the ids that were left out filled in."""
    if not isinstance(blocks, list):
        raise Refused("invalid_blocks_format", "blocks must be a JSON array")
    try:
        return _blocks(copy.deepcopy(blocks), "/blocks", _MESSAGE_BLOCKS, MODAL_ONLY)
    except Invalid as invalid:
        raise Refused("invalid_blocks", str(invalid)) from None


def checked_view(view: Any, kind: Literal["modal", "home"] = "modal") -> Json:
    if len(json.dumps(view)) > _VIEW_BYTES:
        raise Refused("view_too_large", "a view may have 250 kB")
    try:
        shapes.kind(view, "/view", (kind,))
        checked = (_modal if kind == "modal" else _home)(copy.deepcopy(view))
        shapes.string(checked, "private_metadata", "/view", 3000, shortest=0)
        shapes.string(checked, "callback_id", "/view", 255, shortest=0)
        return checked
    except Invalid as invalid:
        raise Refused("invalid_arguments", str(invalid)) from None


def elements_of(block: Json) -> list[Json]:
    """The parts of a block that a person can act on."""
    if block["type"] in ("actions", "context_actions"):
        return list(block["elements"])
    return [block[key] for key in ("accessory", "element") if "action_id" in block.get(key, {})]


def text_objects(node: Any) -> Iterator[Json]:
    """Everything in some blocks that holds text, in reading order."""
    if isinstance(node, list):
        for item in node:
            yield from text_objects(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key == "text" and isinstance(value, str):
                yield node
            else:
                yield from text_objects(value)


def texts_of(node: Any) -> Iterator[str]:
    return (each["text"] for each in text_objects(node))


def _modal(view: Json) -> Json:
    optional = "submit close private_metadata callback_id external_id clear_on_close notify_on_close"
    shapes.fields(view, "/view", "type title blocks", optional)
    for label in ("title", "submit", "close"):
        shapes.text(view, label, "/view", 24, PLAIN)
    blocks = _blocks(view["blocks"], "/view/blocks", _VIEW_BLOCKS, _MESSAGE_ONLY)
    if "submit" not in view and any(block["type"] == "input" for block in blocks):
        raise Invalid("/view", "a view with an input block must define submit")
    return view


def _home(view: Json) -> Json:
    shapes.fields(view, "/view", "type blocks", "private_metadata callback_id external_id")
    _blocks(view["blocks"], "/view/blocks", _VIEW_BLOCKS, _MESSAGE_ONLY + MODAL_ONLY)
    return view


def _blocks(blocks: Any, where: str, most: int, unsupported: tuple[str, ...]) -> list[Json]:
    for at, block in shapes.items(blocks, where, most, fewest=0):
        _BLOCKS[shapes.kind(block, at, _BLOCKS)](block, at)
        for part in (block, *elements_of(block)):
            if part["type"] in unsupported:
                raise Invalid(at, f"unsupported type on this surface: {part['type']}")
        shapes.string(block, "block_id", at, 255)
        block.setdefault("block_id", secrets.token_urlsafe(4))
        shapes.distinct([element["action_id"] for element in elements_of(block)], at, "action_id")
    shapes.distinct([block["block_id"] for block in blocks], where, "block_id")
    if sum(bool(each.get("focus_on_load")) for block in blocks for each in elements_of(block)) > 1:
        raise Invalid(where, "only one element may have focus_on_load")
    markdown = [block for block in blocks if block["type"] == "markdown"]
    if sum(len(block["text"]) for block in markdown) > _MARKDOWN_CHARACTERS:
        raise Invalid(where, f"markdown blocks may hold {_MARKDOWN_CHARACTERS} characters in all")
    for block in markdown:
        del block["block_id"]
    return list(blocks)


def _header(block: Json, at: str) -> None:
    shapes.fields(block, at, "type text", "block_id")
    shapes.text(block, "text", at, 150, PLAIN)


def _section(block: Json, at: str) -> None:
    shapes.fields(block, at, "type", "block_id text fields accessory expand")
    if "text" not in block and "fields" not in block:
        raise Invalid(at, "a section needs text or fields")
    shapes.text(block, "text", at, 3000, ANY_TEXT)
    if "fields" in block:
        for field_at, field in shapes.items(block["fields"], f"{at}/fields", 10):
            shapes.text_object(field, field_at, 2000, ANY_TEXT)
    if "accessory" in block:
        check_element(block["accessory"], f"{at}/accessory", ("button", "overflow", *CHOICES))


def _context(block: Json, at: str) -> None:
    shapes.fields(block, at, "type elements", "block_id")
    for element_at, element in shapes.items(block["elements"], f"{at}/elements", 10):
        shapes.text_object(element, element_at, 3000, ANY_TEXT)


def _divider(block: Json, at: str) -> None:
    shapes.fields(block, at, "type", "block_id")


def _actions(block: Json, at: str) -> None:
    shapes.fields(block, at, "type elements", "block_id")
    for element_at, element in shapes.items(block["elements"], f"{at}/elements", 25):
        check_element(
            element, element_at, ("button", "overflow", "static_select", "checkboxes", "radio_buttons")
        )


def _context_actions(block: Json, at: str) -> None:
    shapes.fields(block, at, "type elements", "block_id")
    for element_at, element in shapes.items(block["elements"], f"{at}/elements", 5):
        check_element(element, element_at, ("feedback_buttons", "icon_button"))


def _markdown(block: Json, at: str) -> None:
    shapes.fields(block, at, "type text", "block_id")
    shapes.string(block, "text", at, _MARKDOWN_CHARACTERS)


def _rich_text(block: Json, at: str) -> None:
    shapes.fields(block, at, "type elements", "block_id")
    for part_at, part in shapes.items(block["elements"], f"{at}/elements", 100):
        shapes.kind(part, part_at, ("rich_text_section", "rich_text_preformatted", "rich_text_quote"))
        shapes.fields(part, part_at, "type elements", "border")
        for run_at, run in shapes.items(part["elements"], f"{part_at}/elements", 100):
            shapes.kind(run, run_at, ("text",))
            shapes.string(
                shapes.fields(run, run_at, "type text", "style"), "text", run_at, _MARKDOWN_CHARACTERS
            )


def _input(block: Json, at: str) -> None:
    shapes.fields(block, at, "type label element", "block_id hint optional dispatch_action")
    shapes.text(block, "label", at, 2000, PLAIN)
    shapes.text(block, "hint", at, 2000, PLAIN)
    check_element(block["element"], f"{at}/element", (*TYPED, *CHOICES))


_BLOCKS: dict[str, Callable[[Json, str], None]] = {
    "header": _header,
    "section": _section,
    "context": _context,
    "divider": _divider,
    "actions": _actions,
    "context_actions": _context_actions,
    "markdown": _markdown,
    "rich_text": _rich_text,
    "input": _input,
}
