"""The workspace as one person sees it, in the form that the page draws."""

from collections.abc import Callable

from bot.fake_slack.directory import BOT, DirectMessages, Json
from bot.fake_slack.message import Message
from bot.fake_slack.views import View
from bot.fake_slack.workspace import Workspace


def snapshot(workspace: Workspace, user_id: str, trace_url: Callable[[Message], str | None]) -> Json:
    directory = workspace.directory
    directory.dm(user_id)
    channels = {
        channel.id: channel
        for channel in directory.channels.values()
        if directory.can_see(user_id, channel) and not channel.archived
    }
    return {
        "me": user_id,
        "bot": BOT.id,
        "locale": directory.person(user_id).locale,
        "commands": workspace.commands or {},
        "shortcuts": workspace.shortcuts or {},
        "people": {
            person.id: {"name": person.name, "title": person.title, "isBot": person.is_bot}
            for person in directory.people.values()
        },
        "channels": [
            {
                "id": channel.id,
                "name": BOT.name if isinstance(channel, DirectMessages) else channel.name,
                "direct": isinstance(channel, DirectMessages),
                "private": channel.private,
                "sharedOutside": channel.shared_outside,
                "hasBot": channel.has_bot,
            }
            for channel in channels.values()
        ],
        "messages": [
            _message(message) | {"trace": trace_url(message)}
            for message in workspace.history.everything()
            if message.channel in channels and message.visible_to in (None, user_id)
        ],
        "statuses": {
            thread: status
            for (channel, thread), status in workspace.statuses().items()
            if channel in channels
        },
        "modal": _view(workspace.modal(user_id)),
        "home": _view(workspace.home(user_id)),
    }


def _view(view: View | None) -> Json | None:
    return {"id": view.id, "hash": view.hash, "view": view.view, "errors": view.errors} if view else None


def _file(file: Json) -> Json:
    transcript = file.get("transcription", {}).get("preview", {}).get("content")
    return {
        "name": file.get("name", "A file"),
        "url": file.get("permalink"),
        "isPicture": file.get("mimetype", "").startswith("image/"),
        "preview": file.get("preview") or file.get("preview_plain_text") or transcript,
    }


def _message(message: Message) -> Json:
    return {
        "ts": message.ts,
        "channel": message.channel,
        "thread": message.thread_ts,
        "broadcast": message.broadcast,
        "user": message.user,
        "text": message.text,
        "blocks": message.blocks,
        "ephemeral": message.visible_to is not None,
        "edited": message.edited_ts is not None,
        "reactions": message.reactions,
        "streaming": message.streaming,
        "steps": message.steps,
        "files": [_file(file) for file in message.files],
        "forwarded": [
            {"author": each.get("author_name"), "text": each.get("text", "")} for each in message.attachments
        ],
    }
