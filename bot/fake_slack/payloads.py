"""The bodies that Slack sends to an app: events, commands, clicks and submissions."""

import secrets
import time
from collections.abc import Sequence

from bot.fake_slack.directory import (
    APP_ID,
    BOT,
    TEAM_DOMAIN,
    TEAM_ID,
    Channel,
    Json,
    Person,
    channel_type,
)


def new_message(message: Json, channel: Channel) -> Json:
    event = {**message, **_place(channel, message["ts"]), **_teams(message, channel)}
    return _callback({**event, "subtype": "file_share"} if "files" in message else event, channel)


def mention(message: Json, channel: Channel) -> Json:
    event = {**message, "type": "app_mention", "channel": channel.id, "event_ts": message["ts"]}
    return _callback(event | _teams(message, channel), channel)


def changed_message(before: Json, after: Json, channel: Channel, ts: str) -> Json:
    return _revision("message_changed", before, channel, ts, {"message": after | _teams(after, channel)})


def deleted_message(before: Json, channel: Channel, ts: str) -> Json:
    return _revision("message_deleted", before, channel, ts, {"deleted_ts": before["ts"]})


def command(person: Person, channel: Channel, name: str, text: str, response_url: str, trigger: str) -> Json:
    return {
        "team_id": TEAM_ID,
        "team_domain": TEAM_DOMAIN,
        "channel_id": channel.id,
        "channel_name": channel.name,
        "user_id": person.id,
        "user_name": person.handle,
        "command": name,
        "text": text,
        "api_app_id": APP_ID,
        "is_enterprise_install": "false",
        "response_url": response_url,
        "trigger_id": trigger,
    }


def click(
    person: Person,
    channel: Channel,
    message: Json,
    action: Json,
    *,
    state: Json,
    ephemeral: bool,
    response_url: str,
    trigger: str,
) -> Json:
    container = {
        "type": "message",
        "message_ts": message["ts"],
        "channel_id": channel.id,
        "is_ephemeral": ephemeral,
    }
    if "thread_ts" in message:
        container["thread_ts"] = message["thread_ts"]
    body = _interaction("block_actions", person) | {
        "container": container,
        "trigger_id": trigger,
        "channel": {"id": channel.id, "name": channel.name},
        "state": {"values": state},
        "response_url": response_url,
        "actions": [action],
    }
    # Slack does not keep ephemeral messages, so it can't send one back.
    return body if ephemeral else body | {"message": message}


def click_in_view(person: Person, view: Json, action: Json, trigger: str) -> Json:
    """It has no channel and no `response_url`."""
    return _interaction("block_actions", person) | {
        "container": {"type": "view", "view_id": view["id"]},
        "trigger_id": trigger,
        "view": view,
        "actions": [action],
    }


def shortcut(
    person: Person, channel: Channel, message: Json, callback_id: str, response_url: str, trigger: str
) -> Json:
    body = _interaction("message_action", person)
    del body["api_app_id"], body["user"]["username"]
    return body | {
        "callback_id": callback_id,
        "channel": {"id": channel.id, "name": channel.name},
        "message_ts": message["ts"],
        "message": message,
        "response_url": response_url,
        "trigger_id": trigger,
        "action_ts": f"{time.time():.6f}",
    }


def home_opened(person: Person, dm: Channel, tab: str, view: Json | None, ts: str) -> Json:
    event = {"type": "app_home_opened", "user": person.id, "channel": dm.id, "tab": tab, "event_ts": ts}
    return _callback(event | ({"view": view} if view and tab == "home" else {}), dm)


def joined(person: Person, channel: Channel, ts: str) -> Json:
    event = {"type": "member_joined_channel", "user": person.id, "channel": channel.id, "event_ts": ts}
    return _callback(event | {"channel_type": "C", "team": person.team}, channel)


def forwarded(message: Json, author: Person, channel: Channel, link: str) -> Json:
    """The attachment that carries a message which someone forwards."""
    return {
        "id": 1,
        "is_share": True,
        "is_msg_unfurl": True,
        "ts": message["ts"],
        "author_id": author.id,
        "author_name": author.name,
        "channel_id": channel.id,
        "from_url": link,
        "text": message["text"],
        "fallback": f"{author.handle}: {message['text']}",
        **({"files": message["files"]} if "files" in message else {}),
        **({"attachments": message["attachments"]} if "attachments" in message else {}),
        **({"message_blocks": [{"message": {"blocks": message["blocks"]}}]} if "blocks" in message else {}),
    }


def pasted_table(rows: Sequence[Sequence[str | float | None]]) -> Json:
    """The attachment that carries cells from a spreadsheet. Its first row is bold, and so rich text."""

    def cell(value: str | float | None, *, bold: bool) -> Json | None:
        if not isinstance(value, str):
            return None if value is None else {"type": "raw_number", "value": value, "text": str(value)}
        run = {"type": "text", "text": value, "style": {"bold": True}}
        rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [run]}]}
        return rich if bold else {"type": "raw_text", "text": value}

    cells = [[cell(value, bold=not number) for value in row] for number, row in enumerate(rows)]
    return {"id": 1, "fallback": "[no preview available]", "blocks": [{"type": "table", "rows": cells}]}


def link_preview(url: str, title: str, text: str) -> Json:
    return {"id": 1, "from_url": url, "original_url": url, "title": title, "title_link": url, "text": text}


def submission(person: Person, view: Json, trigger: str) -> Json:
    return _interaction("view_submission", person) | {
        "trigger_id": trigger,
        "view": view,
        "response_urls": [],
    }


def closed_view(person: Person, view: Json, *, cleared: bool) -> Json:
    return _interaction("view_closed", person) | {"view": view, "is_cleared": cleared}


def _interaction(kind: str, person: Person) -> Json:
    return {
        "type": kind,
        "team": {"id": TEAM_ID, "domain": TEAM_DOMAIN},
        "user": {"id": person.id, "username": person.handle, "name": person.handle, "team_id": person.team},
        "api_app_id": APP_ID,
        "is_enterprise_install": False,
    }


def _revision(subtype: str, before: Json, channel: Channel, ts: str, rest: Json) -> Json:
    event = {"type": "message", "subtype": subtype, "hidden": True, "ts": ts, "previous_message": before}
    return _callback(event | _place(channel, ts) | rest, channel)


def _place(channel: Channel, ts: str) -> Json:
    return {"channel": channel.id, "channel_type": channel_type(channel), "event_ts": ts}


def _teams(message: Json, channel: Channel) -> Json:
    if channel.shared_outside or message["team"] != TEAM_ID:
        return {"user_team": message["team"], "source_team": message["team"]}
    return {}


def _callback(event: Json, channel: Channel) -> Json:
    installation = {
        "enterprise_id": None,
        "team_id": TEAM_ID,
        "user_id": BOT.id,
        "is_bot": True,
        "is_enterprise_install": False,
    }
    return {
        "type": "event_callback",
        "team_id": TEAM_ID,
        "api_app_id": APP_ID,
        "event": event,
        "event_id": f"Ev{secrets.token_hex(5).upper()}",
        "event_time": int(time.time()),
        "authorizations": [installation],
        "is_ext_shared_channel": channel.shared_outside,
    }
