"""The one message that shows a slow turn's progress, and in the end becomes its answer or goes.

It is a stream where Slack allows one, else a message that is updated. Each stage is noted in the job, so
that a later try takes the same message over.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.slack.client.api import SlackAway, SlackBusy, SlackRefused
from bot.slack.client.outbox import Outbox, marked, marker_of
from bot.slack.views.blocks import Content, content, context, notice, sections
from bot.slack.views.controls import stop_button
from bot.slack.views.markdown import from_markdown
from bot.slack.views.markup import escape, inert_markdown

APPEND_SECONDS = 1.0
UPDATE_SECONDS = 3.0  # as Slack asks

_MESSAGE, _STAGE = "live", "live-stage"
_STREAMING, _STILL, _GONE = "streaming", "still", "gone"
_STREAM_METHODS = ("chat.startStream", "chat.appendStream", "chat.stopStream")


@dataclass(frozen=True)
class Underway:
    doing: str = ""
    checklist: str = ""  # mrkdwn
    text: str = ""  # Markdown


class LiveMessage:
    def __init__(self, outbox: Outbox, work: RunningJob, said: IncomingMessage) -> None:
        self._outbox = outbox
        self._extras = outbox.extras
        self._work = work
        self._place = said.place
        self._user = said.caller.user
        self._is_private = said.private
        self._shown: Underway | None = None

    @property
    def was_begun(self) -> bool:
        return self._work.recorded(_MESSAGE) is not None

    @property
    def can_begin(self) -> bool:
        """Not while the answer could not take its place, nor ahead of posts that wait their turn."""
        channel = self._place.channel
        if self._is_private or self._outbox.is_backed_up(channel):
            return False
        return self._extras.can(channel, "chat.update")

    @property
    def pause_seconds(self) -> float:
        return APPEND_SECONDS if self._is_streaming else UPDATE_SECONDS

    async def show(self, now: Underway) -> None:
        if now == self._shown:
            return
        with suppress(SlackAway, SlackRefused):
            if not (ts := await self._ts()):
                if not await self._start_stream(now):
                    await self._outbox.post(self._work, _MESSAGE, self._place, self._drawn(now))
            elif not await self._append(ts, now):
                await self._end_stream(ts)
                await self._update(ts, self._drawn(now))
            self._shown = now

    async def become(self, step: str, message: Content) -> None:
        """Make it the job's post of that name. Where Slack will not, that post is still to be made."""
        if not (ts := await self._ts()):
            return
        if self._work.recorded(step) is None:
            with suppress(SlackRefused, SlackBusy):
                await self._end_stream(ts)
                await self._update(ts, marked(message, self._work, step))
                await self._work.record(step, ts)
        if self._work.recorded(step) == ts:
            await self._work.record(_STAGE, _GONE)

    async def remove(self) -> None:
        """Unless it has become a post. Raises SlackAway, so that the job comes back to it."""
        if not (ts := await self._ts()):
            return
        with suppress(SlackBusy):
            await self._end_stream(ts)
        if not await self._delete(ts):
            await self._end_stream(ts)
            with suppress(SlackRefused):
                await self._update(ts, notice(say("See below.")))

    @property
    def _is_streaming(self) -> bool:
        return self._work.recorded(_STAGE) == _STREAMING

    async def _ts(self) -> str | None:
        if self._work.recorded(_STAGE) == _GONE:
            return None
        return await self._outbox.posted(self._work, _MESSAGE, self._place)

    def _drawn(self, now: Underway) -> Content:
        body = sections("\n\n".join(filter(None, [now.checklist, from_markdown(now.text)])))
        doing = escape(now.doing)
        return content(doing, [*body, context(doing), stop_button(self._work.trace_id)])

    async def _start_stream(self, now: Underway) -> bool:
        place, work = self._place, self._work
        if now.checklist or not (place.thread_ts and self._extras.can(place.channel, *_STREAM_METHODS)):
            return False
        await work.record(_STAGE, _STREAMING)
        await work.record(_MESSAGE)
        stop = stop_button(work.trace_id) | {"block_id": marker_of(work, _MESSAGE)}
        try:
            started = await self._call(
                "chat.startStream",
                thread_ts=place.thread_ts,
                recipient_user_id=self._user,
                recipient_team_id=self._outbox.team_id,
                chunks=[{"type": "blocks", "blocks": [stop]}, *_chunks(Underway(), now)],
            )
        except (SlackBusy, SlackRefused):
            await work.record(_STAGE, _STILL)
            return False
        await work.record(_MESSAGE, str(started["ts"]))
        return True

    async def _append(self, ts: str, now: Underway) -> bool:
        """A stream can only grow, and only from a state that this try knows."""
        shown = self._shown
        if not (self._is_streaming and shown) or now.checklist or not now.text.startswith(shown.text):
            return False
        self._shown = None
        with suppress(SlackAway, SlackRefused):
            await self._call("chat.appendStream", ts=ts, chunks=_chunks(shown, now))
            return True
        return False

    async def _end_stream(self, ts: str) -> None:
        if self._is_streaming:
            # Slack marks a step that is left in progress as failed.
            last = _step(self._shown.doing if self._shown else say("Working on it…"), "complete")
            with suppress(SlackRefused):  # Slack or an earlier try has ended it
                await self._call("chat.stopStream", ts=ts, chunks=[last])
            await self._work.record(_STAGE, _STILL)

    async def _update(self, ts: str, message: Content) -> None:
        await self._call("chat.update", ts=ts, text=message.text, blocks=message.blocks, parse="none")

    async def _delete(self, ts: str) -> bool:
        try:
            return "ts" in await self._call("chat.delete", ts=ts)
        except SlackRefused as refusal:
            return refusal.code == "message_not_found"

    async def _call(self, method: str, **body: Any) -> dict[str, Any]:
        return await self._extras.call(method, self._place.channel, channel=self._place.channel, **body)


def _step(title: str, status: str) -> dict[str, str]:
    return {"type": "task_update", "id": "step", "title": title, "status": status}


def _chunks(before: Underway, now: Underway) -> list[dict[str, str]]:
    chunks = []
    if now.doing != before.doing:
        chunks.append(_step(now.doing, "in_progress"))
    if added := now.text.removeprefix(before.text):
        chunks.append({"type": "markdown_text", "text": inert_markdown(added)})
    return chunks
