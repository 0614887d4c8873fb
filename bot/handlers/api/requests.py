"""A request to the HTTP API, between the process that holds its connection and the worker that answers."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from bot.config.policy import DAY, PolicyFile
from bot.conversation.answer import Ending
from bot.inbox.jobs import Asked
from bot.inbox.lanes import api_lane
from bot.inbox.queue import Inbox
from bot.storage.keys import key
from tools.lookups.views import OrderView

# A listener that has not been heard of for so long went down with its process.
LISTENER_SECONDS = 15
_LISTED_SECONDS = 2 * DAY  # outlasts a turn and its result
_RESULT = b"result"


class Row(BaseModel, frozen=True):
    label: str
    value: str
    before: str | None = None


class Proposed(BaseModel, frozen=True):
    """A card that waits in Slack."""

    id: str
    tool: str
    title: str
    order_id: str | None
    amount: str
    currency: str
    details: tuple[Row, ...]
    needs_approver: str | None
    channel: str
    link: str | None


class Result(BaseModel, frozen=True):
    status: Ending
    trace_id: str
    text: str = ""
    state: str = ""  # code's line on the orders. `text` ends with it, unless that is a draft
    choices: tuple[str, ...] = ()
    orders: tuple[OrderView, ...] = ()  # those that the turn read
    proposals: tuple[Proposed, ...] = ()


class News(BaseModel, frozen=True):
    """Of a turn that still runs: the step in hand, or the answer so far."""

    event: Literal["status", "preview"] = "status"
    text: str


@dataclass(frozen=True)
class RequestState:
    news: list[News]
    result: Result | None


class ApiRequests:
    """A request is one hash: its news by number, and at last its result, each of them sealed."""

    def __init__(self, inbox: Inbox, policy: PolicyFile) -> None:
        self._inbox = inbox
        self._redis = inbox.redis
        self._keyring = inbox.keyring
        self._policy = policy

    @property
    def _keep_seconds(self) -> int:
        return min(DAY, self._policy.current.retention.conversation_seconds)

    async def submit(self, conversation: str, text: str) -> str:
        lane = await self._lane_of(conversation)
        request_id = secrets.token_hex(16)
        await self.report(request_id, News(text="Waiting"))
        await self.listen(request_id)
        await self._inbox.put(lane, Asked(request_id=request_id, text=text), once=request_id)
        return request_id

    async def _lane_of(self, conversation: str) -> str:
        """The caller's name for it may be a customer's email, so it goes into no key."""
        digest = self._keyring.digest("api conversation", conversation)[:24]
        *earlier, current = map(api_lane, self._keyring.as_ever_keyed(digest))
        for lane in earlier:  # it began before a change of secret
            if await self._redis.exists(key("conversation", lane)):
                return lane
        return current

    async def listen(self, request_id: str) -> RequestState | None:
        """The turn goes on for as long as this is called again and again."""
        await self._redis.set(key("api-listener", request_id), 1, ex=LISTENER_SECONDS)
        return await self.state(request_id)

    async def hang_up(self, request_id: str) -> None:
        await self._redis.delete(key("api-listener", request_id))

    async def has_listener(self, request_id: str) -> bool:
        return bool(await self._redis.exists(key("api-listener", request_id)))

    async def state(self, request_id: str) -> RequestState | None:
        name = key("api-request", request_id)
        sealed: Any = await self._redis.hgetall(name)
        if not sealed:
            return None
        fields = {field: self._keyring.open(value, name).decode() for field, value in sealed.items()}
        result = fields.pop(_RESULT, None)
        news = [News.model_validate_json(fields[number]) for number in sorted(fields, key=int)]
        return RequestState(news, None if result is None else Result.model_validate_json(result))

    async def report(self, request_id: str, news: News) -> None:
        number = await self._redis.hlen(key("api-request", request_id))
        await self._write(request_id, str(number), news.model_dump_json())

    async def take_up(self, lane: str, request_id: str) -> None:
        """Lists it under its conversation before it holds anything personal, so that erasure finds it."""
        listing, now = key("api-requests", lane), time.time()
        async with self._redis.pipeline(transaction=True) as batch:
            batch.zremrangebyscore(listing, 0, now - _LISTED_SECONDS)
            batch.zadd(listing, {request_id: now})
            batch.expire(listing, _LISTED_SECONDS)
            await batch.execute()

    async def finish(self, request_id: str, result: Result) -> None:
        await self._write(request_id, _RESULT.decode(), result.model_dump_json())

    async def forget(self, lane: str) -> None:
        listing = key("api-requests", lane)
        request_ids: Any = await self._redis.zrange(listing, 0, -1)
        for request_id in request_ids:
            await self._redis.delete(key("api-request", request_id.decode()))
        await self._redis.delete(listing)

    async def _write(self, request_id: str, field: str, text: str) -> None:
        name = key("api-request", request_id)
        async with self._redis.pipeline(transaction=True) as batch:
            batch.hset(name, field, self._keyring.seal(text.encode(), name))
            batch.expire(name, self._keep_seconds)
            await batch.execute()
