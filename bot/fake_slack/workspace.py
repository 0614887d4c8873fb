"""The workspace as tests and the page use it: what people do, and what they see."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Literal, TypeVar

from aiohttp import web

from bot.fake_slack import files, payloads, responses
from bot.fake_slack.api import Api
from bot.fake_slack.arguments import Finder
from bot.fake_slack.changes import Changes
from bot.fake_slack.delivery import Delivery
from bot.fake_slack.directory import BOT, BOT_ID, SLACKBOT, TEAM_ID, Channel, Directory, Json, Person
from bot.fake_slack.errors import NotPossible, Refused
from bot.fake_slack.files import Files, Upload
from bot.fake_slack.history import History
from bot.fake_slack.installation import Installation
from bot.fake_slack.markup import escape, from_typed
from bot.fake_slack.message import LONGEST_TEXT, Content, Message
from bot.fake_slack.methods import Methods
from bot.fake_slack.posting import Posting
from bot.fake_slack.responses import Occasion, Responses
from bot.fake_slack.sockets import Sockets
from bot.fake_slack.streams import Streams
from bot.fake_slack.surface import Entries, Entry
from bot.fake_slack.views import View, Views

T = TypeVar("T")
_NO_ENTRIES: Entries = MappingProxyType({})


class Workspace(Installation):
    """What a person does returns once the bot has acknowledged it, or delivery has given up."""

    team_id = TEAM_ID
    bot_user_id = BOT.id
    bot_id = BOT_ID

    def __init__(
        self,
        people: Iterable[Person],
        channels: Iterable[Channel],
        *,
        groups: Mapping[str, Sequence[str]] = MappingProxyType({}),
        request_url: str | None = None,
    ) -> None:
        super().__init__(request_url)
        self.directory = Directory(people, channels, groups)
        self.history = History(self.directory)
        self.changes = Changes()
        self._sockets = Sockets(self.changes)
        self._delivery = Delivery(self, self._sockets)
        self._posting = Posting(self.directory, self.history, self, self.changes)
        self.views = Views(self, self.changes)
        self.files = Files(self)
        self._responses = Responses(self, self.directory, self.history, self._posting, self._delivery)
        find = Finder(self.directory, self.history)
        methods = Methods(
            installation=self,
            directory=self.directory,
            history=self.history,
            posting=self._posting,
            views=self.views,
            find=find,
            streams=Streams(self, find, self._posting, self._delivery),
            files=self.files,
            sockets=self._sockets,
            delivery=self._delivery,
        )
        self._api = Api(self, methods.by_name(), self._responses, self.changes)
        self._first_events: dict[Message, list[Json]] = {}
        self.calls = self._api.calls
        self.refusals = self._api.refusals
        self.unacknowledged = self._delivery.given_up
        self.fail_next = self._api.faults.fail_next
        self.refuse_next = self._api.faults.refuse_next
        self.heal = self._api.faults.heal
        self.statuses = self._posting.statuses

    def attach(self, app: web.Application) -> None:
        app.router.add_get("/workspace/api/{method}", self._api.serve_method)
        app.router.add_post("/workspace/api/{method}", self._api.serve_method)
        app.router.add_post(responses.PATH + "{key}", self._api.serve_response_url)
        app.router.add_get(self._sockets.path, self._sockets.serve)
        app.router.add_get(files.PATH + "{file}/{form:view|download|vtt}/{name}", self.files.serve)
        app.on_shutdown.append(self._shut_down)

    async def say(
        self,
        user_id: str,
        channel_id: str,
        text: str,
        thread_ts: str | None = None,
        *,
        files: Iterable[Upload | Json] = (),
        attachments: Iterable[Json] = (),
        blocks: Iterable[Json] = (),
        forward: Message | None = None,
        through_app: str | None = None,
    ) -> Message:
        person, _ = self._open_channel(user_id, channel_id)
        root = self.history.root_of(channel_id, thread_ts) if thread_ts else None
        if thread_ts and root is None:
            raise NotPossible("That thread no longer exists.")
        message = self._posting.draft(user_id, channel_id, self._typed(text), root.ts if root else None)
        message.files = [
            self.files.share(each, person) if isinstance(each, Upload) else each for each in files
        ]
        message.attachments = [*attachments, *([self._forwarded(forward)] if forward else [])]
        message.blocks, message.through_app = list(blocks), through_app
        if not (text.strip() or message.blocks or message.files or message.attachments):
            raise NotPossible("A message can't be empty.")
        self._first_events[message] = self._posting.post(message)
        await self._delivery.send_all(self._first_events[message])
        return message

    async def edit(self, message: Message, text: str) -> None:
        await self._delivery.send_all(self._posting.revise(_existing(message), self._typed(text)))

    async def delete(self, message: Message) -> None:
        await self._delivery.send_all(self._posting.remove(_existing(message)))

    async def command(self, user_id: str, channel_id: str, typed: str) -> Json | None:
        """The body of the acknowledgement, or None if there was none."""
        person, channel = self._open_channel(user_id, channel_id)
        if not typed.startswith("/"):
            raise NotPossible("A command starts with a slash.")
        name, *rest = typed.strip().split(maxsplit=1)
        if self.commands is not None and name not in self.commands:
            raise NotPossible(f"{name} is not a command here. Try {min(self.commands, default='/')} help.")
        if person.team != TEAM_ID or not self.allows("commands"):
            raise NotPossible(f"{name} is not available to {person.name}.")
        as_message = self._posting.draft(user_id, channel_id, self._typed(typed))
        occasion = Occasion(user_id, channel_id, typed=as_message)
        url, trigger = self._responses.new_url(occasion), self.views.new_trigger(user_id)
        ack = await self.deliver(payloads.command(person, channel, name, "".join(rest), url, trigger))
        if ack is None:
            notice = Content(f"{escape(name)} failed because the app did not respond.")
            self._posting.post(self._posting.draft(SLACKBOT.id, channel_id, notice, visible_to=user_id))
        elif ack.get("text") or ack.get("blocks"):
            try:
                self._responses.answer(occasion, ack)
            except Refused as refused:
                self._api.record("ack", refused)
        return ack

    async def click(
        self,
        user_id: str,
        surface: Message | View,
        action_id: str,
        *,
        value: str | None = None,
        entries: Entries = _NO_ENTRIES,
    ) -> Json | None:
        """With a `value`, the button need not be there any more, as in a client that is behind."""
        return await self._act(user_id, surface, surface.press(action_id, value), entries)

    async def choose(
        self,
        user_id: str,
        surface: Message | View,
        action_id: str,
        choice: Entry,
        *,
        entries: Entries = _NO_ENTRIES,
    ) -> Json | None:
        """Picks from a menu, an overflow, radio buttons or checkboxes, by the options' values."""
        return await self._act(user_id, surface, surface.choose(action_id, choice), entries)

    async def shortcut(self, user_id: str, message: Message, callback_id: str) -> Json | None:
        person, channel = self._open_channel(user_id, message.channel)
        offered = self.allows("commands") and (self.shortcuts is None or callback_id in self.shortcuts)
        if person.team != TEAM_ID or not offered or message.visible_to is not None:
            raise NotPossible(f"That shortcut is not available to {person.name} here.")
        url, trigger = self._responses.new_url(Occasion(user_id, channel.id)), self.views.new_trigger(user_id)
        body = self.history.json(_existing(message))
        return await self.deliver(payloads.shortcut(person, channel, body, callback_id, url, trigger))

    async def open_home(self, user_id: str, tab: Literal["home", "messages"] = "home") -> None:
        person, home = self.directory.person(user_id), self.home(user_id)
        if tab == "home" and not self.has_home_tab:
            raise NotPossible("The app has no Home tab.")
        if self.hears("app_home_opened"):
            dm, ts = self.directory.dm(user_id), self.history.next_ts()
            await self.deliver(payloads.home_opened(person, dm, tab, home.json() if home else None, ts))

    async def join(self, guest_id: str, channel_id: str) -> None:
        person, channel = self._open_channel(guest_id, channel_id)
        self.change_channel(channel_id, guests=(*channel.guests, guest_id))
        if self.hears("member_joined_channel"):
            await self.deliver(payloads.joined(person, channel, self.history.next_ts()))

    async def submit(self, user_id: str, values: Entries = _NO_ENTRIES) -> Json | None:
        """Errors that Slack's client finds, such as an empty required field, come back as the bot's do."""
        person, modal = self._open_modal(user_id)
        if "submit" not in modal.view:
            raise NotPossible("This dialog has nothing to submit.")
        state = modal.state(values)
        errors = modal.problems(state)
        ack: Json | None = {"response_action": "errors", "errors": errors}
        if not errors:
            trigger = self.views.new_trigger(user_id, from_modal=True)
            ack = await self.deliver(payloads.submission(person, modal.json(state), trigger))
        if ack is not None:
            try:
                self.views.follow(modal, ack)
            except Refused as refused:
                self._api.record("ack", refused)
        return ack

    async def close_modal(self, user_id: str) -> None:
        person, modal = self._open_modal(user_id)
        cleared = bool(modal.view.get("clear_on_close"))
        self.views.close(modal, whole_stack=cleared)
        if modal.view.get("notify_on_close"):
            await self.deliver(payloads.closed_view(person, modal.json(), cleared=cleared))

    async def redeliver(self, message: Message) -> None:
        """Sends again, under the same ids, the events that `say` raised."""
        await self._delivery.send_all(self._first_events[message])

    async def deliver(self, payload: Json) -> Json | None:
        """Sends any event, command or interaction body as it is."""
        return await self._delivery.send(payload)

    def dm(self, user_id: str) -> str:
        return self.directory.dm(user_id).id

    def messages(self, channel_id: str, thread_ts: str | None = None) -> list[Message]:
        """A channel's top-level messages, or a thread's replies, ephemeral ones included."""
        return self.history.listed(channel_id, thread_ts)

    def modal(self, user_id: str) -> View | None:
        return self.views.top(user_id)

    def home(self, user_id: str) -> View | None:
        return self.views.homes.get(user_id)

    def status(self, channel_id: str, thread_ts: str) -> str | None:
        """What the line under a thread says that the bot is doing."""
        return self.statuses().get((channel_id, thread_ts))

    @property
    def connections(self) -> int:
        """How many Socket Mode connections are open."""
        return len(self._sockets.connections)

    async def until(self, predicate: Callable[[], T | Awaitable[T]], timeout: float = 20) -> T:  # noqa: ASYNC109
        value = await self.changes.until(predicate, timeout)
        if value is None:
            latest = "".join(f"\n  {message!r}" for message in self.history.everything()[-10:])
            raise TimeoutError(f"Not so after {timeout} s. Refusals: {self.refusals}. Messages:{latest}")
        return value

    def change_channel(self, channel_id: str, **changes: Any) -> None:
        """Such as `archived=True`, `has_bot=False` or `shared_outside=True`."""
        self.directory.channels[channel_id] = replace(self.directory.channels[channel_id], **changes)
        self.changes.announce()

    def change_person(self, user_id: str, **changes: Any) -> None:
        """Such as `locale="zh-CN"`, `time_zone="Asia/Shanghai"` or `deactivated=True`."""
        self.directory.people[user_id] = replace(self.directory.person(user_id), **changes)
        self.changes.announce()

    async def _act(
        self, user_id: str, surface: Message | View, action: Json, entries: Entries
    ) -> Json | None:
        state = surface.state(entries, action)
        action = action | {"action_ts": self.history.next_ts()}
        if isinstance(surface, View):
            person, in_modal = self.directory.person(user_id), surface is self.modal(user_id)
            if not in_modal and surface is not self.home(user_id):
                raise NotPossible(f"{person.name} does not have that view open.")
            trigger = self.views.new_trigger(user_id, from_modal=in_modal)
            return await self.deliver(payloads.click_in_view(person, surface.json(state), action, trigger))
        person, channel = self._open_channel(user_id, surface.channel)
        if surface.visible_to not in (None, user_id):
            raise NotPossible(f"{person.name} can't see that message.")
        payload = payloads.click(
            person,
            channel,
            self.history.json(surface),
            action,
            state=state,
            ephemeral=surface.visible_to is not None,
            response_url=self._responses.new_url(Occasion(user_id, channel.id, clicked=surface)),
            trigger=self.views.new_trigger(user_id),
        )
        return await self.deliver(payload)

    def _forwarded(self, message: Message) -> Json:
        author, channel = self.directory.person(message.user), self.directory.channels[message.channel]
        link = self.url(f"/#{message.channel}/{message.thread_ts or message.ts}")
        return payloads.forwarded(self.history.json(_existing(message)), author, channel, link)

    def _typed(self, text: str) -> Content:
        if len(text) > LONGEST_TEXT:
            raise NotPossible(f"A message can have at most {LONGEST_TEXT:,} characters.")
        return Content(from_typed(text, self.directory))

    def _open_channel(self, user_id: str, channel_id: str) -> tuple[Person, Channel]:
        person = self.directory.person(user_id)
        channel = self.directory.channel_for(person, channel_id)
        if channel.archived:
            raise NotPossible(f"#{channel.name} is archived.")
        return person, channel

    def _open_modal(self, user_id: str) -> tuple[Person, View]:
        person, modal = self.directory.person(user_id), self.modal(user_id)
        if modal is None:
            raise NotPossible(f"{person.name} has no dialog open.")
        return person, modal

    async def _shut_down(self, app: web.Application) -> None:
        await self._delivery.close()
        await self._sockets.close()


def _existing(message: Message) -> Message:
    if message.deleted:
        raise NotPossible("That message was deleted.")
    return message
