"""Blocks, people and helpers that the tests of the local workspace share."""

import json

import pytest
from slack_sdk.errors import SlackApiError

from tests.support.data import shared_data

AGENT, LEAD, GUEST, OUTSIDER, OTHER_BOT = "UAGENT", "ULEAD", "UGUEST", "UOUTSIDER", "UOTHERBOT"
SUPPORT = "CSUPPORT"


def plain(text):
    return {"type": "plain_text", "text": text}


def button(action_id, **rest):
    return {"type": "button", "action_id": action_id, "text": plain(action_id), **rest}


def option(value):
    return {"text": plain(value.title()), "value": value}


def field(block_id, kind, **element):
    element = {"type": kind, "action_id": "it", **element}
    return {"type": "input", "block_id": block_id, "label": plain(block_id), "element": element}


CARD = [
    {"type": "section", "text": {"type": "mrkdwn", "text": "Tea &amp; cups"}},
    {"type": "actions", "block_id": "choices", "elements": [button("approve", value="v1"), button("edit")]},
]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Edit"),
    "submit": plain("Save"),
    "notify_on_close": True,
    "blocks": [
        field("note", "plain_text_input", initial_value="too small"),
        field("to", "static_select", options=[option("card"), option("gift")], initial_option=option("card")),
        field("items", "checkboxes", options=[option("tea"), option("cup")], initial_options=[option("tea")]),
    ],
}


async def post_card(workspace, client, **rest):
    await client.chat_postMessage(channel=SUPPORT, text="A card", blocks=CARD, **rest)
    return workspace.messages(SUPPORT, rest.get("thread_ts"))[-1]


def last(bot, kind):
    return next(body for body in reversed(bot.bodies) if body.get("type") == kind)


async def open_form(workspace, client, bot):
    await workspace.click(AGENT, await post_card(workspace, client), "edit")
    return await client.views_open(trigger_id=last(bot, "block_actions")["trigger_id"], view=FORM)


async def error_of(call):
    with pytest.raises(SlackApiError) as raised:
        await call
    return raised.value.response["error"]


def reference(path):
    return json.loads((shared_data("slack") / f"{path}.json").read_text())


def names_in(node, path=""):
    """Every field of a body, as dotted paths with their types. The references leave out what blocks hold."""
    if isinstance(node, list):
        return {name for item in node for name in names_in(item, path)}
    if not isinstance(node, dict):
        return set() if node is None else {(path, type(node))}
    opaque = ("blocks", "values", "attachments")
    return {name for key in node if key not in opaque for name in names_in(node[key], f"{path}.{key}")}


def unknown_fields(body, *references):
    return names_in(body) - {name for known in references for name in names_in(known)}
