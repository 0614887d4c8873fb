"""Listeners for App Home, and for the buttons and forms of look-ups. They store, then acknowledge."""

import re
import secrets
from contextlib import suppress
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.inbox.jobs import Caller, Click, Place
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Inbox
from bot.inbox.ui_actions import HOME, ActionId, UiAction, lane_of
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused
from bot.slack.command_words import form_asked_for
from bot.slack.incoming.payloads import form_values
from bot.slack.views import forms
from bot.slack.views.buttons import Button, approval_id_in
from bot.slack.views.markup import to_plain

Json = dict[str, Any]
_OPENS_A_FORM = (ActionId.OPERATE, ActionId.RULES, ActionId.DOCUMENT)


def register(app: AsyncApp, inbox: Inbox, api: SlackApi) -> None:
    """Before the other listeners: the first that matches gets a payload."""

    async def put(ui_action: UiAction, body: Json) -> None:
        if ui_action.act in _OPENS_A_FORM and ui_action.entered is None:
            ui_action = ui_action.model_copy(update={"view_id": await _open_modal(api, body)})
        await inbox.put(lane_of(ui_action), ui_action, once=f"{_delivery(body)} {ui_action.entered}")

    @app.event("app_home_opened")
    async def on_home(body: Json) -> None:
        if body["event"].get("tab") == "home":
            await put(UiAction(act=ActionId.HOME, user=body["event"]["user"]), body)

    @app.command(re.compile(".*"), matchers=[_asks_for_a_form])
    async def on_form_command(ack: AsyncAck, body: Json) -> None:
        ui_action = UiAction(
            act=ActionId.OPERATE,
            user=body["user_id"],
            team=body.get("team_id"),
            channel=body["channel_id"],
            value=_form_in(body) or "",
            response_url=body.get("response_url") or "",
        )
        await put(ui_action, body)
        await ack()

    @app.action(re.compile(f"^({'|'.join(set(ActionId) - {ActionId.ADOPT})})(:|$)"))
    async def on_press(ack: AsyncAck, body: Json) -> None:
        action, container = body["actions"][0], body.get("container") or {}
        ui_action = UiAction(
            act=ActionId(action["action_id"].partition(":")[0]),
            user=body["user"]["id"],
            team=body["user"].get("team_id"),
            channel=container.get("channel_id") or HOME,
            thread_ts=container.get("thread_ts") or (body.get("message") or {}).get("thread_ts"),
            message_ts=container.get("message_ts"),
            value=str((action.get("selected_option") or action).get("value", ""))[:2000],
            response_url=body.get("response_url") or "",
        )
        await put(ui_action, body)
        await ack()

    @app.action(re.compile("^approval_"), matchers=[_is_at_home])
    async def on_decision_at_home(ack: AsyncAck, body: Json) -> None:
        action = body["actions"][0]
        click = Click(
            caller=Caller(user=body["user"]["id"], team=body["user"].get("team_id")),
            place=Place(channel=HOME),
            message_ts="",
            action=action["action_id"],
            value=str(action.get("value", ""))[:200],
            view_id=await _open_modal(api, body) if action["action_id"] == Button.EDIT else None,
        )
        await inbox.put(card_lane(approval_id_in(click.value)), click, once=f"{_delivery(body)} {click}")
        await ack()

    @app.view(forms.GESTURE_CALLBACK_ID)
    async def on_submit(ack: AsyncAck, body: Json) -> None:
        view = body["view"]
        opened_by = UiAction.model_validate_json(view["private_metadata"])
        if opened_by.user != body["user"]["id"]:
            await ack()
            return
        inputs = [block for block in view.get("blocks", ()) if block["type"] == "input"]
        filled = {"view_id": view["id"], "entered": form_values(view), "inputs": inputs}
        await put(opened_by.model_copy(update=filled), body)
        # The modal stays, so that a refusal can bring the form back with what was entered.
        await ack(response_action="update", view=forms.pending(view["title"]["text"]))


async def _open_modal(api: SlackApi, body: Json) -> str | None:
    """A trigger lasts three seconds, so the modal opens here, empty, and the worker fills it."""
    with suppress(SlackRefused, SlackAway):
        opened = await api.write("views.open", trigger_id=body["trigger_id"], view=forms.pending())
        return str(opened["view"]["id"])
    return None


def _form_in(body: Json) -> str | None:
    return form_asked_for(to_plain(body.get("text") or "", ""))


async def _asks_for_a_form(body: Json) -> bool:
    return _form_in(body) is not None


async def _is_at_home(body: Json) -> bool:
    return (body.get("view") or {}).get("type") == "home"


def _delivery(body: Json) -> str:
    view = body.get("view") or {}
    if body.get("type") == "view_submission":  # a form that is sent twice counts once
        return f"{view['id']} {view.get('hash')}"
    action_ts = (body.get("actions") or [{}])[0].get("action_ts")
    return f"{body.get('event_id') or body.get('trigger_id') or secrets.token_hex(8)} {action_ts}"
