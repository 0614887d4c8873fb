"""Who people are, and which channels reach outside. Answers are kept briefly, to stay within rate limits."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from contextlib import suppress
from datetime import timedelta, timezone
from itertools import takewhile
from operator import itemgetter
from typing import Any

from bot.inbox.jobs import Caller
from bot.locale import language_of_locale
from bot.slack.client.api import Installation, SlackApi, SlackBusy, SlackRefused
from bot.slack.client.readers import Reader

USUAL_SECONDS = 60.0
GROUP_SECONDS = 30.0
MEMBERS_SECONDS = 15.0
GUEST_SECONDS = 300.0
_NOT_A_MEMBER = ("deleted", "is_bot", "is_stranger")
# For more people than this, the workspace's list is cheaper than a call for each.
_MOST_ASKED_SINGLY = 20
_PAGE = 999
# Slack itself never answers so. A look-alike that keeps no lists of members does.
_NO_SUCH_METHOD = ("unknown_method", "empty_answer", "no_reason_given")


class Directory:
    """Look-ups raise SlackRefused when Slack will not say, which callers must take as a no."""

    def __init__(self, api: SlackApi, installation: Installation) -> None:
        self._api = api
        self._ours = {installation.team_id, installation.enterprise_id} - {None}
        self._team_id = installation.team_id
        self._answers: dict[tuple[str, str], tuple[float, object, asyncio.Task[Any]]] = {}
        self._is_guest: dict[str, tuple[float, bool]] = {}

    async def is_member(
        self, caller: Caller, guests: Collection[str], max_age: float = USUAL_SECONDS
    ) -> bool:
        """A full member of the workspace, or one of these `guests`."""
        # On Enterprise Grid a member's home team can be a sibling workspace, so only users.info can tell.
        if caller.team is not None and caller.team not in self._ours and len(self._ours) == 1:
            return False
        is_member, _ = await self._profile(caller.user, max_age)
        if self._is_guest[caller.user][1] and caller.user not in guests:
            return False
        return caller.team == self._team_id if is_member is None else is_member

    async def reader(self, user: str) -> Reader:
        """From the same answer that says who is staff. English and UTC if Slack will not say."""
        try:
            return (await self._profile(user, USUAL_SECONDS))[1]
        except SlackRefused:
            return Reader()

    async def _profile(self, user: str, max_age: float) -> tuple[bool | None, Reader]:
        """None for someone whose profile names no team."""

        def judge(answer: dict[str, Any]) -> tuple[bool | None, Reader]:
            found = answer["user"]
            self._note_kind(user, found)
            grid = found.get("enterprise_user") or {}
            belongs = found.get("team_id") == self._team_id or self._team_id in grid.get("teams", ())
            zone = timezone(timedelta(seconds=found.get("tz_offset") or 0))
            reader = Reader(language_of_locale(str(found.get("locale"))), zone)
            if any(found.get(flag) for flag in _NOT_A_MEMBER):
                return False, reader
            return (belongs if found.get("team_id") or grid else None), reader

        profile: tuple[bool | None, Reader] = await self._ask(
            "users.info", "user", user, judge, max_age, include_locale=1
        )
        return profile

    async def can_post_in(self, channel: str) -> bool:
        try:
            found = (await self._api.read("conversations.info", channel=channel))["channel"]
        except SlackRefused:
            return False
        return bool(found.get("is_member", True) and not found.get("is_archived"))

    async def is_shared_outside(self, channel: str, max_age: float = USUAL_SECONDS) -> bool:
        return not (await self._flags(channel, max_age)).isdisjoint(
            ("is_ext_shared", "is_pending_ext_shared")
        )

    async def guests_in(
        self, channel: str, max_age: float = USUAL_SECONDS, joined: object = None
    ) -> set[str]:
        """`joined` marks the channel's latest join: a list that was fetched under another mark is old."""

        async def fetch() -> set[str]:
            members = {each async for each in self._listed("conversations.members", channel=channel)}
            await self._learn_kinds(members)
            return {each for each in members if self._is_guest[each][1]}

        try:
            age = min(max_age, MEMBERS_SECONDS)
            return set(await self._kept(("conversations.members", channel), fetch, age, joined))
        except SlackRefused as refusal:
            if refusal.code in _NO_SUCH_METHOD:
                return set()
            raise

    async def _learn_kinds(self, people: set[str]) -> None:
        def unknown() -> list[str]:
            oldest = time.monotonic() - GUEST_SECONDS
            return [each for each in people if each not in self._is_guest or self._is_guest[each][0] < oldest]

        async def read_everyone() -> None:
            async for each in self._listed("users.list", team_id=self._team_id):
                self._note_kind(each["id"], each)

        if len(unknown()) > _MOST_ASKED_SINGLY:
            with suppress(SlackRefused):
                await self._kept(("users.list", ""), read_everyone, USUAL_SECONDS)
        while batch := unknown()[:_MOST_ASKED_SINGLY]:
            await asyncio.gather(*(self._profile(each, 0) for each in batch))
            people = people - {*batch}

    def _note_kind(self, user: str, found: dict[str, Any]) -> None:
        is_guest = found.get("is_restricted") or found.get("is_ultra_restricted")
        self._is_guest[user] = (time.monotonic(), bool(is_guest and not found.get("deleted")))

    async def _listed(self, method: str, **params: str) -> AsyncIterator[Any]:
        while True:
            try:
                page = await self._api.read(method, limit=_PAGE, **params)
            except SlackBusy as busy:
                if "cursor" not in params:
                    raise
                await asyncio.sleep(busy.seconds)  # to start again would meet the same limit
                continue
            for each in page["members"]:
                yield each
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return
            params["cursor"] = cursor

    async def is_public(self, channel: str) -> bool:
        return (await self._flags(channel, USUAL_SECONDS)).isdisjoint(("is_private", "is_im", "is_mpim"))

    async def _flags(self, channel: str, max_age: float) -> set[str]:
        def judge(answer: dict[str, Any]) -> set[str]:
            return {flag for flag, value in answer["channel"].items() if value}

        return set(await self._ask("conversations.info", "channel", channel, judge, max_age))

    async def is_among(self, user: str, people: Collection[str]) -> bool:
        return user in people or user in await self.members(people)

    async def members(self, people: Collection[str]) -> list[str]:
        """The people behind a list of members and user groups, in the order given."""
        lists = [await self._group(each) if each.startswith("S") else [each] for each in people]
        return list(dict.fromkeys(person for listed in lists for person in listed))

    async def _group(self, group: str) -> list[str]:
        """One that Slack will not list holds nobody."""
        try:
            users = itemgetter("users")
            return list(await self._ask("usergroups.users.list", "usergroup", group, users, GROUP_SECONDS))
        except SlackRefused:
            return []

    async def direct_channel(self, user: str) -> str:
        return str((await self._api.write("conversations.open", users=user))["channel"]["id"])

    async def _ask(
        self,
        method: str,
        name: str,
        subject: str,
        keep: Callable[[dict[str, Any]], Any],
        max_age: float,
        **more: int,
    ) -> Any:
        async def fetch() -> Any:
            return keep(await self._api.read(method, **{name: subject}, **more))

        return await self._kept((method, subject), fetch, max_age)

    async def _kept(
        self,
        question: tuple[str, str],
        fetch: Callable[[], Coroutine[None, None, Any]],
        max_age: float,
        mark: object = None,
    ) -> Any:
        asked_at, marked, answer = self._answers.get(question, (0, None, None))
        if (
            answer is None
            or marked != mark
            or (answer.done() and (answer.exception() or time.monotonic() - asked_at > max_age))
        ):
            answer = asyncio.create_task(fetch())
            self._answers.pop(question, None)  # so that the oldest stay first
            self._answers[question] = (time.monotonic(), mark, answer)
            self._drop_old_answers()
        return await asyncio.shield(answer)

    def _drop_old_answers(self) -> None:
        """Each one's task also keeps alive the context of the turn that asked."""
        oldest = time.monotonic() - USUAL_SECONDS
        for question, _ in list(takewhile(lambda each: each[1][0] < oldest, self._answers.items())):
            if self._answers[question][2].done():
                del self._answers[question]
