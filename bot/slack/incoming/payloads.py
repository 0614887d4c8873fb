"""Slack's payloads as jobs. None stands for a payload that is none of the bot's business."""

import re
from typing import Any

from bot.inbox.jobs import (
    MAX_MESSAGE_CHARACTERS,
    Caller,
    Click,
    Command,
    IncomingMessage,
    Place,
    Rated,
    Revised,
    ShortcutUsed,
)
from bot.slack.client.messages import caller_of, files_of, mentions, text_of
from bot.slack.views.markup import quoted, to_plain
from tools.values.pasted import without_previews

Json = dict[str, Any]

_RATING = re.compile(r"(up|down) ([0-9a-f]{12})")
_FROM_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
_SOMEONE = re.compile(r"<(?:@[UW]|!subteam\^|!here|!channel)")


def parse_event(body: Json, bot_user_id: str) -> IncomingMessage | Revised | None:
    event = body["event"]
    channel = event.get("channel")
    if not isinstance(channel, str):
        return None
    direct = event.get("channel_type") in ("im", "app_home")
    if event.get("subtype") in ("message_changed", "message_deleted"):
        revised = _revision(event, channel, direct, bot_user_id)
        was, now = (mentions(event.get(side) or {}, bot_user_id) for side in ("previous_message", "message"))
        if (
            revised is None
            or revised.text is None
            or direct
            or was
            or not (now and "previous_message" in event)
        ):
            return revised
        # The forgotten mention, added by an edit.
        incoming = _message(body, event["message"], channel, direct, bot_user_id)
        return incoming and incoming.model_copy(update={"via": "edit"})
    # An edit raises app_mention again, and must not run the request again.
    return None if "edited" in event else _message(body, event, channel, direct, bot_user_id)


def parse_missed(message: Json, bot_user_id: str) -> IncomingMessage | None:
    """A message from a conversation's history, with its `channel` and `channel_type` added."""
    incoming = _message({}, message, message["channel"], message["channel_type"] == "im", bot_user_id)
    # An edit may have added the mention, and been answered as such.
    return incoming.model_copy(update={"via": "edit"}) if incoming and "edited" in message else incoming


def _message(body: Json, event: Json, channel: str, direct: bool, bot_user_id: str) -> IncomingMessage | None:
    if (
        event.get("subtype") not in _FROM_A_PERSON
        or not _has_an_author(event, bot_user_id)
        or "ts" not in event
    ):
        return None
    raw = event.get("text") or ""
    mentioned = event.get("type") == "app_mention" or mentions(event, bot_user_id)
    if not (direct or mentioned or event.get("thread_ts")):
        return None
    text = text_of(event, bot_user_id)
    too_long = len(text) > MAX_MESSAGE_CHARACTERS
    return IncomingMessage(
        caller=caller_of(event),
        place=_place(event, channel, direct),
        ts=event["ts"],
        text="" if too_long else text,
        direct=direct,
        addressee="bot" if mentioned else "colleague" if _SOMEONE.search(raw) else "anyone",
        shared_outside=bool(body.get("is_ext_shared_channel")),
        too_long=too_long,
        files=files_of(event, event["user"]),
    )


def _revision(event: Json, channel: str, direct: bool, bot_user_id: str) -> Revised | None:
    before, now = event.get("previous_message") or {}, event.get("message") or {}
    message = before | now
    ts = event.get("deleted_ts") or message.get("ts")
    if not ts or any(each.get("bot_id") and not _has_an_author(each, bot_user_id) for each in (before, now)):
        return None
    place = _place(message | {"ts": ts}, channel, direct)
    if event["subtype"] == "message_deleted" or now.get("subtype") == "tombstone":
        return Revised(place=place, ts=ts, text=None, direct=direct)
    text, earlier = text_of(now, bot_user_id), text_of(before, bot_user_id)
    is_same = now.get("text") == before.get("text") and without_previews(text) == without_previews(earlier)
    if is_same or not _has_an_author(now, bot_user_id):
        return None  # an unfurl, or a new reply count
    return Revised(
        place=place, ts=ts, text=text if len(text) <= MAX_MESSAGE_CHARACTERS else None, direct=direct
    )


def _has_an_author(message: Json, bot_user_id: str) -> bool:
    """With a `bot_id` too, only the author's profile tells a bot from a person who posts through an app."""
    return message.get("user") not in (None, "", bot_user_id, "USLACKBOT")


def _place(message: Json, channel: str, direct: bool) -> Place:
    return Place(channel=channel, thread_ts=message.get("thread_ts") or (None if direct else message["ts"]))


def parse_shortcut(body: Json, bot_user_id: str) -> ShortcutUsed | None:
    message, channel = body.get("message") or {}, (body.get("channel") or {}).get("id")
    if not (channel and message.get("ts")):
        return None
    text = text_of(message, bot_user_id)
    too_long = len(text) > MAX_MESSAGE_CHARACTERS
    about = IncomingMessage(
        caller=Caller(user=body["user"]["id"], team=body["user"].get("team_id")),
        place=_place(message, channel, direct=False),
        ts=message["ts"],
        text="" if too_long else quoted(text),
        addressee="bot",
        too_long=too_long,
        files=files_of(message),
        via="prompt",
    )
    return ShortcutUsed(about=about, response_url=body.get("response_url") or "")


def parse_command(body: Json, bot_user_id: str) -> Command:
    return Command(
        caller=Caller(user=body["user_id"], team=body.get("team_id")),
        channel=body["channel_id"],
        name=body["command"],
        text=to_plain(body.get("text") or "", bot_user_id)[: MAX_MESSAGE_CHARACTERS + 1],
        response_url=body.get("response_url") or "",
    )


def parse_click(body: Json) -> Click | None:
    container, message, action = body.get("container") or {}, body.get("message") or {}, body["actions"][0]
    channel = container.get("channel_id") or (body.get("channel") or {}).get("id")
    if not channel:
        return None
    return Click(
        caller=Caller(user=body["user"]["id"], team=body["user"].get("team_id")),
        place=Place(channel=channel, thread_ts=container.get("thread_ts") or message.get("thread_ts")),
        message_ts=container.get("message_ts") or message.get("ts") or "",
        action=action["action_id"],
        value=str(action.get("value", ""))[:200],
    )


def parse_spoken_click(body: Json) -> IncomingMessage | None:
    """A button that says its value, as if the clicker had typed it."""
    if (click := parse_click(body)) is None:
        return None
    private = bool((body.get("container") or {}).get("is_ephemeral"))
    return IncomingMessage(
        caller=click.caller,
        place=click.place,
        ts=click.message_ts,
        text=str(body["actions"][0].get("value", ""))[:MAX_MESSAGE_CHARACTERS],
        direct=click.place.channel.startswith("D"),
        addressee="bot",
        private=private,
        response_url=body.get("response_url") or "" if private else "",
    )


def parse_rating(body: Json) -> Rated | None:
    click = parse_click(body)
    if click is None or not (rating := _RATING.fullmatch(click.value)):
        return None
    return Rated(caller=click.caller, place=click.place, trace_id=rating[2], good=rating[1] == "up")


def form_values(view: Json) -> dict[str, list[str]]:
    """What was entered, by block id."""
    values: dict[str, list[str]] = {}
    for block_id, inputs in view["state"]["values"].items():
        for state in inputs.values():
            chosen = state.get("selected_options") or [state.get("selected_option") or state]
            values[block_id] = [each["value"] for each in chosen if each.get("value")]
    return values
