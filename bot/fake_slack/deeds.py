"""What the person in front of the page does."""

import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import PurePath
from typing import Literal
from zoneinfo import available_timezones

from pydantic import Base64Bytes, BaseModel

from bot.fake_slack.errors import NotPossible, Refused
from bot.fake_slack.files import Upload, eml_file, text_file
from bot.fake_slack.message import Message
from bot.fake_slack.views import View
from bot.fake_slack.workspace import Workspace


class _File(BaseModel, extra="forbid"):
    name: str
    content: Base64Bytes


class CompletedAction(BaseModel, extra="forbid"):
    user: str
    channel: str = ""
    thread: str | None = None
    text: str = ""
    files: list[_File] = []
    ts: str = ""
    view: str = ""
    action: str = ""
    value: str | None = None
    choice: str | list[str] | None = None
    values: dict[str, str | list[str]] = {}
    locale: Literal["en-US", "zh-CN"] | None = None
    time_zone: str | None = None


async def _send(workspace: Workspace, deed: CompletedAction) -> None:
    if not deed.text.startswith("/"):
        await workspace.say(deed.user, deed.channel, deed.text, deed.thread, files=map(_upload, deed.files))
    elif deed.thread:
        raise NotPossible("Commands don't work in threads. Send it in the channel.")
    elif deed.files:
        raise NotPossible("A command can't carry a file.")
    else:
        await workspace.command(deed.user, deed.channel, deed.text)


async def _click(workspace: Workspace, deed: CompletedAction) -> None:
    surface = _view(workspace, deed) if deed.view else _message(workspace, deed)
    if deed.choice is None:
        _expect(await workspace.click(deed.user, surface, deed.action, value=deed.value, entries=deed.values))
    else:
        _expect(await workspace.choose(deed.user, surface, deed.action, deed.choice, entries=deed.values))


async def _submit(workspace: Workspace, deed: CompletedAction) -> None:
    _expect(await workspace.submit(deed.user, deed.values))


async def _close(workspace: Workspace, deed: CompletedAction) -> None:
    await workspace.close_modal(deed.user)


async def _open_home(workspace: Workspace, deed: CompletedAction) -> None:
    await workspace.open_home(deed.user)


async def _shortcut(workspace: Workspace, deed: CompletedAction) -> None:
    _expect(await workspace.shortcut(deed.user, _message(workspace, deed), deed.action))


async def _forward_to_bot(workspace: Workspace, deed: CompletedAction) -> None:
    await workspace.say(deed.user, workspace.dm(deed.user), deed.text, forward=_message(workspace, deed))


async def _set_preferences(workspace: Workspace, deed: CompletedAction) -> None:
    if deed.locale:
        workspace.change_person(deed.user, locale=deed.locale)
    if deed.time_zone in available_timezones():
        workspace.change_person(deed.user, time_zone=deed.time_zone)


DEEDS: dict[str, Callable[[Workspace, CompletedAction], Awaitable[None]]] = {
    "send": _send,
    "click": _click,
    "submit": _submit,
    "close": _close,
    "home": _open_home,
    "shortcut": _shortcut,
    "forward": _forward_to_bot,
    "preferences": _set_preferences,
}


def _message(workspace: Workspace, deed: CompletedAction) -> Message:
    workspace.directory.channel_for(workspace.directory.person(deed.user), deed.channel)
    message = workspace.history.find(deed.channel, deed.ts, as_user=deed.user)
    if message is None:
        raise NotPossible("That message no longer exists.")
    return message


def _view(workspace: Workspace, deed: CompletedAction) -> View:
    try:
        return workspace.views.find(deed.view)
    except Refused:
        raise NotPossible("That view is no longer open.") from None


def _upload(file: _File) -> Upload:
    suffix = PurePath(file.name).suffix.lower()
    if suffix == ".txt":
        return text_file(file.content, file.name)
    if suffix == ".eml":
        return eml_file(file.content, file.name)
    mimetype = mimetypes.types_map.get(suffix, "application/octet-stream")
    return Upload(file.name, file.content, mimetype, {"filetype": suffix[1:] or "binary"})


def _expect(ack: object) -> None:
    if ack is None:
        raise NotPossible("The app did not respond in time. Try again.")
