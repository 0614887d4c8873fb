"""Everything that the bot says in Slack. A post is made once, however often its job is tried."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from bot.inbox.jobs import Command, Place
from bot.inbox.running_job import RunningJob
from bot.runtime.fairness import FairLock
from bot.slack.client.api import Installation, SlackApi, SlackBusy, SlackRefused
from bot.slack.client.extras import Extras
from bot.slack.views.blocks import Block, Content

# Slack allows a post a second in a channel, and short bursts.
POST_INTERVAL_SECONDS = 1.0
BURST = 8

_NO_UNFURL: dict[str, Any] = {"unfurl_links": False, "unfurl_media": False}


class _Pace:
    """One channel's posts. People take turns, so a flood from one holds up each other post by one beat."""

    def __init__(self) -> None:
        self._turns = FairLock()
        self._spent_until = 0.0
        self._held_until = 0.0

    @property
    def is_backed_up(self) -> bool:
        return self._wait(BURST // 2) > 0

    def hold(self, seconds: float) -> None:
        self._held_until = time.monotonic() + seconds

    async def turn(self) -> None:
        async with self._turns:
            if (wait := self._wait(BURST - 1)) > 0:
                await asyncio.sleep(wait)
            self._spent_until = max(self._spent_until, time.monotonic()) + POST_INTERVAL_SECONDS

    def _wait(self, ahead: int) -> float:
        return max(self._held_until, self._spent_until - ahead * POST_INTERVAL_SECONDS) - time.monotonic()


def marker_of(work: RunningJob, step: str) -> str:
    """The block id by which a post is found again."""
    return f"cs-{work.trace_id}-{step}"


def marked(content: Content, work: RunningJob, step: str) -> Content:
    first, *rest = content.blocks
    return content.model_copy(update={"blocks": [first | {"block_id": marker_of(work, step)}, *rest]})


class Outbox:
    def __init__(self, api: SlackApi, installation: Installation) -> None:
        self._api = api
        self._installation = installation
        self.team_id = installation.team_id
        self.extras = Extras(api)
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)

    async def post(
        self, work: RunningJob, step: str, place: Place, content: Content, *, also_in_channel: bool = False
    ) -> str:
        """Returns the message's ts. Raises SlackRefused when the bot can't write there."""
        if ts := await self.posted(work, step, place):
            return ts
        await self.turn(place.channel)
        return await self.send(work, step, place, content, also_in_channel=also_in_channel)

    async def turn(self, channel: str) -> None:
        """Waits until the channel has room for a post. The wait can be cancelled."""
        await self._paces[channel].turn()

    async def send(
        self, work: RunningJob, step: str, place: Place, content: Content, *, also_in_channel: bool = False
    ) -> str:
        """The last step of `post`: only after `posted` has found nothing, and with a `turn`."""
        await work.record(step)
        try:
            posted = await self._api.write(
                "chat.postMessage",
                channel=place.channel,
                thread_ts=place.thread_ts,
                text=content.text,
                blocks=marked(content, work, step).blocks,
                reply_broadcast=also_in_channel or None,
                parse="none",
                **_NO_UNFURL,
            )
        except SlackBusy as busy:
            self._paces[place.channel].hold(busy.seconds)
            raise
        await work.record(step, ts := str(posted["ts"]))
        return ts

    async def posted(self, work: RunningJob, step: str, place: Place) -> str | None:
        """The ts of the job's post of that name, if it was made."""
        ts = work.recorded(step)
        # Empty when it was sent and Slack never answered.
        if ts == "" and (ts := await self._find(place, marker_of(work, step), time.time() - work.age - 300)):
            await work.record(step, ts)
        return ts

    def is_backed_up(self, channel: str) -> bool:
        return self._paces[channel].is_backed_up

    async def update(self, channel: str, ts: str, content: Content) -> bool:
        """False when the message, or the whole channel, is gone."""
        try:
            await self._api.write(
                "chat.update", channel=channel, ts=ts, text=content.text, blocks=content.blocks, parse="none"
            )
        except SlackRefused:
            return False
        return True

    async def whisper(self, place: Place, user: str, content: Content) -> None:
        """For this person's eyes alone."""
        with suppress(SlackRefused):
            await self._api.write(
                "chat.postEphemeral",
                channel=place.channel,
                thread_ts=place.thread_ts,
                user=user,
                text=content.text,
                blocks=content.blocks,
                parse="none",
            )

    async def respond(self, command: Command, content: Content) -> None:
        """A private answer to a command. Its response URL works even where the bot is no member."""
        body = {"response_type": "ephemeral", "text": content.text, "blocks": content.blocks, **_NO_UNFURL}
        try:
            await self._api.respond(command.response_url, body)
        except SlackRefused:
            await self.whisper(Place(channel=command.channel), command.caller.user, content)

    async def show(self, view_id: str, view: Block) -> None:
        with suppress(SlackRefused):  # closed in the meantime
            await self._api.write("views.update", view_id=view_id, view=view)

    async def link(self, channel: str, ts: str) -> str | None:
        try:
            return str(
                (await self._api.read("chat.getPermalink", channel=channel, message_ts=ts))["permalink"]
            )
        except (SlackRefused, KeyError):
            return None

    async def delete(self, channel: str, ts: str) -> None:
        with suppress(SlackRefused):
            await self._api.write("chat.delete", channel=channel, ts=ts)

    async def own_messages(self, place: Place, since: float) -> AsyncIterator[dict[str, Any]]:
        """The bot's messages there that have blocks. None where it may not read."""
        method = "conversations.replies" if place.thread_ts else "conversations.history"
        # Slack's clock is not ours, but it stamped the thread: only the top level needs a bound in time.
        query: dict[str, Any] = {"ts": place.thread_ts} if place.thread_ts else {"oldest": f"{since:.6f}"}
        while True:
            try:
                page = await self._api.read(method, channel=place.channel, limit=200, **query)
            except SlackRefused:
                return
            for message in page.get("messages", ()):
                ours = message.get("user", self._installation.bot_user_id) == self._installation.bot_user_id
                if ours and message.get("blocks"):
                    yield message
            query["cursor"] = (page.get("response_metadata") or {}).get("next_cursor")
            if not query["cursor"]:
                return

    async def _find(self, place: Place, marker: str, since: float) -> str | None:
        async for message in self.own_messages(place, since):
            if any(block.get("block_id") == marker for block in message["blocks"]):
                return str(message["ts"])
        return None
