"""Modals: those that a card opens, and those of a gesture."""

from collections.abc import Mapping, Sequence

from bot.inbox.jobs import Click
from bot.inbox.ui_actions import UiAction
from bot.locale import say, worded
from bot.slack.views.blocks import Block, context, plain, sections
from bot.slack.views.buttons import Button
from bot.slack.views.markup import escape
from tools.core.proposal import FormField
from tools.values.text import _

CALLBACK_ID = "approval_form"
GESTURE_CALLBACK_ID = "desk_form"
REASON = FormField(name="reason", label=_("Why was it rejected?"), kind="text")
MAX_TEXT = 3000

_MAX_CHECKBOXES = 10
_MAX_OPTIONS = 100
_MAX_MENUS = 20
_CONTINUED = "~"


def modal(title: str, blocks: Sequence[Block]) -> Block:
    return {"type": "modal", "title": plain(title, 24), "close": plain(say("Close"), 24), "blocks": blocks}


def pending(title: str = "Countersign") -> Block:
    """Without words, as a listener does not know the reader's language."""
    return {"type": "modal", "title": plain(title, 24), "blocks": sections(":hourglass_flowing_sand:")}


def _title(click: Click) -> str:
    return say("Edit the card") if click.action == Button.EDIT else say("Reason for rejecting")


def message(click: Click, text: str) -> Block:
    return modal(_title(click), sections(escape(text)))


def form(click: Click, title: str, inputs: Sequence[FormField]) -> Block:
    return modal(_title(click), [*sections(f"*{escape(worded(title))}*"), *map(_input, inputs)]) | {
        "callback_id": CALLBACK_ID,
        "private_metadata": click.model_dump_json(),
        "submit": plain(say("Save"), 24),
    }


def gesture_form(
    ui_action: UiAction, title: str, blocks: Sequence[Block], *, submit: str, note: str, problem: str = ""
) -> Block:
    """Submitting it repeats `gesture`, with what was entered."""
    warning = sections(f":warning: {escape(problem)}") if problem else []
    return modal(title, [*warning, *blocks, context(note)]) | {
        "callback_id": GESTURE_CALLBACK_ID,
        "private_metadata": ui_action.model_dump_json(exclude={"entered", "inputs", "view_id"}),
        "submit": plain(submit, 24),
    }


def fits(inputs: Sequence[FormField]) -> bool:
    """A form that could not show every choice would drop the hidden ones when saved."""
    return 0 < len(inputs) < 100 and all(len(field.options) <= _MAX_OPTIONS for field in inputs)


def inputs_for(fields: Sequence[FormField]) -> list[Block]:
    """A list that is too long for one menu gets several, which `joined` puts together again."""
    blocks = []
    for field in fields:
        if len(field.options) <= _MAX_OPTIONS:
            blocks.append(_input(field))
            continue
        for start in range(0, len(field.options), _MAX_OPTIONS)[:_MAX_MENUS]:
            options = field.options[start : start + _MAX_OPTIONS]
            part = {
                "name": f"{field.name}{_CONTINUED}{start}",
                "label": f"{worded(field.label)} {start + 1}–{start + len(options)}",
                "options": options,
                "required": False,
            }
            blocks.append(_input(field.model_copy(update=part)))
    return blocks


def refilled(ui_action: UiAction) -> list[Block]:
    """A submitted form's inputs, as the person left them."""
    blocks = []
    for block in ui_action.inputs:
        element = {key: value for key, value in block["element"].items() if not key.startswith("initial_")}
        blocks.append(
            block | {"element": _holding(element, (ui_action.entered or {}).get(block["block_id"], ()))}
        )
    return blocks


def text_inputs(ui_action: UiAction) -> set[str]:
    """The names of a submitted form's inputs that are typed into, and not chosen from."""
    return {block["block_id"] for block in ui_action.inputs if "options" not in block["element"]}


def joined(entered: Mapping[str, list[str]]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, each in entered.items():
        values.setdefault(name.partition(_CONTINUED)[0], []).extend(each)
    return values


def text_input(
    name: str, label: str, value: str, *, hint: str = "", required: bool = False, most: int = 100
) -> Block:
    element = _text(value, most) | {"multiline": most > 100}
    return _labelled(name, label, required, element) | ({"hint": plain(hint, 2000)} if hint else {})


def _input(field: FormField) -> Block:
    return _labelled(field.name, worded(field.label), field.required, _element(field))


def _labelled(name: str, label: str, required: bool, element: Block) -> Block:
    return {
        "type": "input",
        "block_id": name,
        "label": plain(label, 2000),
        "optional": not required,
        "element": element | {"action_id": name},
    }


def _text(value: str, most: int) -> Block:
    return _holding({"type": "plain_text_input", "max_length": most}, [value])


def _element(field: FormField) -> Block:
    if field.long:
        return _text(field.values[0] if field.values else "", MAX_TEXT) | {"multiline": True}
    if field.kind == "text":
        return _text(field.values[0] if field.values else "", 1000)
    options = [{"text": plain(worded(option.label), 75), "value": option.value} for option in field.options]
    many = "checkboxes" if len(options) <= _MAX_CHECKBOXES else "multi_static_select"
    return _holding(
        {"type": "static_select" if field.kind == "one" else many, "options": options}, field.values
    )


def _holding(element: Block, values: Sequence[str]) -> Block:
    if "options" not in element:
        return element | ({"initial_value": values[0][: element["max_length"]]} if any(values) else {})
    if not (chosen := [option for option in element["options"] if option["value"] in values]):
        return element
    is_single = element["type"] == "static_select"
    return element | ({"initial_option": chosen[0]} if is_single else {"initial_options": chosen})
