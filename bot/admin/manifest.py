"""The Slack app's manifest. `infra/slack-manifest.json` is a print of the default one."""

import json
import re
from typing import Any
from urllib.parse import quote, urlsplit

from bot.runtime.errors import SetupError

EVENTS_PATH = "/slack/events"

# What stops working without each one.
SCOPES = {
    "app_mentions:read": "hearing mentions",
    "channels:history": "follow-ups, edits and earlier messages in public channels",
    "channels:read": "telling whether a public channel is shared outside or holds a guest",
    "chat:write": "answering",
    "commands": "the slash command and the message shortcut",
    "files:read": "reading attached text, emails and voice transcripts",
    "groups:history": "follow-ups, edits and earlier messages in private channels",
    "groups:read": "telling whether a private channel is shared outside or holds a guest",
    "im:history": "direct messages",
    "im:read": "catching up on direct messages that came while the bot was stopped",
    "im:write": "reaching an approver, or someone whose answer could not be posted",
    "mpim:history": "group direct messages",
    "mpim:read": "telling whether a group direct message holds a guest or an outsider",
    "reactions:write": "showing that a message was seen",
    "usergroups:read": "staff or approvers given as a user group",
    "users:read": "telling staff from guests and outsiders",
    "users:read.email": "finding people by their email in `countersign init`",
}


def manifest(command: str = "/cs", url: str | None = None) -> dict[str, Any]:
    """With a `url`, Slack delivers to it by HTTP. Without, it uses Socket Mode."""
    address = None if url is None else events_url(url)
    delivery = {"request_url": address} if address else {}
    slash_command = {
        "command": command_name(command),
        "description": "Look up orders and customers, or start a return",
        "usage_hint": "order ID | customer EMAIL | return ID | queue | help",
        "should_escape": False,
    }
    shortcut = {
        "type": "message",
        "callback_id": "ask_about_message",
        "name": "Ask Countersign",
        "description": "Hand this message to Countersign",
    }
    events = [
        "app_home_opened",
        "app_mention",
        "member_joined_channel",
        "message.channels",
        "message.groups",
        "message.im",
        "message.mpim",
    ]
    return {
        "display_information": {
            "name": "Countersign",
            "description": "Looks up orders and prepares returns. A person's click carries them out.",
            "background_color": "#1f3d36",
        },
        "features": {
            "bot_user": {"display_name": "Countersign", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "slash_commands": [slash_command | ({"url": address} if address else {})],
            "shortcuts": [shortcut],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {**delivery, "bot_events": events},
            "interactivity": {"is_enabled": True, **delivery},
            "socket_mode_enabled": address is None,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


def creation_link(described: dict[str, Any]) -> str:
    compact = json.dumps(described, ensure_ascii=False, separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(compact, safe='')}"


def command_name(typed: str) -> str:
    name = "/" + typed.strip().lower().removeprefix("/")
    if not re.fullmatch(r"/[\w-]{1,31}", name):
        raise SetupError(
            f"{typed!r} can't be a command's name: use up to 31 letters, digits, - or _, as in /cs."
        )
    return name


def events_url(typed: str) -> str:
    """Takes the server's address with or without the path that the bot listens on."""
    address = typed.strip().rstrip("/")
    if not re.fullmatch(r"https://[^\s/?#@]+(/[^\s?#]*)?", address, re.IGNORECASE):
        raise SetupError(
            f"Slack can't deliver to {typed!r}: give a public address, as in https://bot.example.com."
        )
    return urlsplit(address).geturl().removesuffix(EVENTS_PATH) + EVENTS_PATH
