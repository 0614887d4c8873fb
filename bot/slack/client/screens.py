"""What only the person who made a gesture sees: their App Home, their modal, a private message."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.inbox.jobs import IncomingMessage, Place
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME, UiAction
from bot.slack.client.api import SlackApi, SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views import forms
from bot.slack.views.blocks import Block, Content, notice, sections

# The answer to a submission replaces the modal too, and would wipe out an update that got there first.
ACK_SECONDS = 0.6


class Screens:
    def __init__(self, api: SlackApi, outbox: Outbox) -> None:
        self._api = api
        self._outbox = outbox

    async def home(self, user: str, blocks: Sequence[Block]) -> None:
        with suppress(SlackRefused):
            await self._api.write("views.publish", user_id=user, view={"type": "home", "blocks": blocks})

    async def modal(self, work: RunningJob, ui_action: UiAction, view: Block) -> bool:
        """False when there is no modal: it never opened, or has been closed."""
        if ui_action.view_id is None:
            return False
        if ui_action.entered is not None:
            await asyncio.sleep(min(ACK_SECONDS, ACK_SECONDS - work.age))
        try:
            await self._api.write("views.update", view_id=ui_action.view_id, view=view)
        except SlackRefused:
            return False
        return True

    async def tell(
        self, work: RunningJob, ui_action: UiAction, mrkdwn: str, title: str = "Countersign"
    ) -> None:
        if not await self.modal(work, ui_action, forms.modal(title, sections(mrkdwn))):
            await self.privately(ui_action, notice(mrkdwn))

    async def privately(self, ui_action: UiAction, content: Content, *, replace: bool = False) -> None:
        by_url = replace or not ui_action.thread_ts
        if by_url and await self._respond(ui_action.response_url, content, replace=replace):
            return
        channel = ui_action.channel
        if channel == HOME:
            try:
                channel = (await self._api.write("conversations.open", users=ui_action.user))["channel"]["id"]
            except SlackRefused:
                return
        await self._outbox.whisper(
            Place(channel=channel, thread_ts=ui_action.thread_ts), ui_action.user, content
        )

    async def reply(self, work: RunningJob, step: str, said: IncomingMessage, content: Content) -> None:
        """To a private question. Such a post can't be looked up, so only a known success is not repeated."""
        if work.recorded(step) is None:
            if not await self._respond(said.response_url, content, replace=False):
                await self._outbox.whisper(said.place, said.caller.user, content)
            await work.record(step)

    async def dismiss(self, ui_action: UiAction) -> None:
        """Take away the private message whose button was pressed."""
        with suppress(SlackRefused):
            await self._api.respond(ui_action.response_url, {"delete_original": True})

    async def _respond(self, response_url: str, content: Content, *, replace: bool) -> bool:
        body = {"response_type": "ephemeral", "replace_original": replace, **content.model_dump()}
        try:
            await self._api.respond(response_url, body | {"unfurl_links": False, "unfurl_media": False})
        except SlackRefused:
            return False
        return True
