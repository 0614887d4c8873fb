"""Store, then acknowledge. Bolt answers Slack only once a listener has returned."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.config.policy import Policy, PolicyFile
from bot.inbox.jobs import Click, IncomingMessage, Revised, Submitted
from bot.inbox.lanes import card_lane, command_lane, conversation_lane, private_lane, thread_of
from bot.inbox.queue import Inbox, Thread
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused
from bot.slack.client.directory import Directory
from bot.slack.client.joins import Joins
from bot.slack.incoming.payloads import (
    form_values,
    parse_click,
    parse_command,
    parse_event,
    parse_missed,
    parse_rating,
    parse_shortcut,
    parse_spoken_click,
)
from bot.slack.views import choices, controls, forms
from bot.slack.views.buttons import Button, approval_id_in

Json = dict[str, Any]
_ANY = re.compile(".*")


@dataclass(frozen=True)
class MessageIntake:
    """Stores each message once, whether Slack delivered it or it was read after a gap."""

    inbox: Inbox
    policy: PolicyFile
    directory: Directory
    bot_user_id: str

    async def on_event(self, body: Json) -> None:
        event, job = body["event"], parse_event(body, self.bot_user_id)
        if job is not None and await self._is_a_persons(job, event.get("message") or event):
            # A mention comes as two events with two ids, so a new message goes by its own ts.
            is_new = isinstance(job, IncomingMessage) and job.via != "edit"
            once = job.ts if is_new else f"{job.ts} revised {event.get('ts')}"
            await put_in_conversation(self.inbox, self.policy.current, job, once)

    async def on_missed(self, message: Json) -> None:
        if (job := parse_missed(message, self.bot_user_id)) and await self._is_a_persons(job, message):
            await put_in_conversation(self.inbox, self.policy.current, job, job.ts)

    async def _is_a_persons(self, job: IncomingMessage | Revised, message: Json) -> bool:
        """Asked before storing, or another bot could call this one into a thread."""
        if isinstance(job, Revised) or not message.get("bot_id"):
            return True
        with suppress(SlackRefused):
            return await self.directory.is_member(job.caller, guests=[job.caller.user])
        return False


def register(app: AsyncApp, intake: MessageIntake, api: SlackApi, joins: Joins) -> None:
    inbox = intake.inbox

    async def converse(job: IncomingMessage, once: str) -> None:
        if job.private:
            await inbox.put(private_lane(job.place.channel, job.caller.user), job, once=once)
        else:
            await put_in_conversation(inbox, intake.policy.current, job, once)

    @app.event(re.compile("^(app_mention|message)$"))
    async def on_message(body: Json) -> None:
        await intake.on_event(body)

    @app.event("member_joined_channel")
    async def on_join(event: Json) -> None:
        await joins.note(event["channel"])

    @app.action(re.compile(f"^{choices.ACTION_PREFIX}"))
    async def on_choice(ack: AsyncAck, body: Json) -> None:
        if (job := parse_spoken_click(body)) is not None:
            # The buttons of a private question stay, so each of them counts once.
            once = f"{job.ts} chosen by {job.caller.user} {job.text if job.private else ''}".strip()
            await converse(job.model_copy(update={"via": "choice"}), once)
        await ack()

    @app.action(controls.STOP)
    async def on_stop(ack: AsyncAck, body: Json) -> None:
        if (job := parse_spoken_click(body)) is not None:
            stop = job.model_copy(update={"text": "stop", "stops": job.text, "via": "prompt"})
            await converse(stop, f"{job.text} stopped by {job.caller.user}")
        await ack()

    @app.action(controls.DRAFT)
    async def on_draft(ack: AsyncAck, body: Json) -> None:
        if (job := parse_spoken_click(body)) is not None:
            await converse(job.model_copy(update={"via": "prompt"}), _delivery(body))
        await ack()

    @app.action(controls.FEEDBACK)
    async def on_rating(ack: AsyncAck, body: Json) -> None:
        if (job := parse_rating(body)) is not None:
            await inbox.put(command_lane(job.place.channel, job.caller.user), job, once=_delivery(body))
        await ack()

    @app.shortcut(controls.SHORTCUT)
    async def on_shortcut(ack: AsyncAck, body: Json) -> None:
        if (job := parse_shortcut(body, intake.bot_user_id)) is not None:
            lane = command_lane(job.about.place.channel, job.about.caller.user)
            await inbox.put(lane, job, once=_delivery(body))
        await ack()

    @app.command(_ANY)
    async def on_command(ack: AsyncAck, body: Json) -> None:
        job = parse_command(body, intake.bot_user_id)
        await inbox.put(command_lane(job.channel, job.caller.user), job, once=_delivery(body))
        await ack()

    @app.action(re.compile("^approval_"))
    async def on_click(ack: AsyncAck, body: Json) -> None:
        if (job := parse_click(body)) is not None:
            if job.action in (Button.EDIT, Button.REASON):
                job = job.model_copy(update={"view_id": await _open_form(api, body["trigger_id"])})
            await inbox.put(card_lane(approval_id_in(job.value)), job, once=f"{_delivery(body)} {job}")
        await ack()

    @app.view(forms.CALLBACK_ID)
    async def on_submit(ack: AsyncAck, body: Json) -> None:
        click = Click.model_validate_json(body["view"]["private_metadata"])
        if click.caller.user == body["user"]["id"]:
            job = Submitted(click=click, values=form_values(body["view"]))
            await inbox.put(card_lane(approval_id_in(click.value)), job, once=f"{body['view']['id']} {job}")
        await ack()

    # What no listener matches gets a 404, which Slack counts against the app and retries.
    @app.event(_ANY)
    @app.action(_ANY)
    @app.shortcut(_ANY)
    @app.view(_ANY)
    @app.view_closed(_ANY)
    async def on_anything_else(ack: AsyncAck) -> None:
        await ack()


def _delivery(body: Json) -> str:
    action_ts = (body.get("actions") or [{}])[0].get("action_ts")
    return f"{body.get('trigger_id') or secrets.token_hex(8)} {action_ts} {body.get('text')}"


async def _open_form(api: SlackApi, trigger_id: str) -> str | None:
    """A trigger lasts three seconds, so the modal opens here, empty, and the worker fills it."""
    with suppress(SlackRefused, SlackAway):
        opened = await api.write("views.open", trigger_id=trigger_id, view=forms.pending())
        return str(opened["view"]["id"])
    return None


async def put_in_conversation(
    inbox: Inbox, policy: Policy, job: IncomingMessage | Revised, once: str
) -> None:
    shared_history = policy.channel(job.place.channel).shared_history
    lane = conversation_lane(job.place, direct=job.direct, shared_history=shared_history)
    joins = isinstance(job, IncomingMessage) and job.calls_the_bot
    thread = Thread(thread_of(job.place, direct=job.direct), joins, policy.retention.conversation_seconds)
    await inbox.put(lane, job, once=once, thread=thread)
