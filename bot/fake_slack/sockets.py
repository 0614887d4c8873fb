"""Socket Mode: the bot's connections, and envelopes sent over any one of them."""

import asyncio
import json
import random
import secrets
import uuid

from aiohttp import WSMsgType, web

from bot.fake_slack.changes import Changes
from bot.fake_slack.directory import APP_ID, Json

_MOST_CONNECTIONS = 10


class Sockets:
    def __init__(self, changes: Changes) -> None:
        self.path = f"/workspace/socket/{secrets.token_urlsafe(24)}"
        self.connections: list[web.WebSocketResponse] = []
        self._changes = changes
        self._awaited: dict[str, asyncio.Future[Json]] = {}

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if len(self.connections) >= _MOST_CONNECTIONS:
            raise web.HTTPTooManyRequests(text="too_many_websockets")
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        hello = {"num_connections": len(self.connections) + 1, "connection_info": {"app_id": APP_ID}}
        await socket.send_json({"type": "hello", **hello})
        self.connections.append(socket)
        self._changes.announce()
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._take_ack(frame.data)
        finally:
            self.connections.remove(socket)
            self._changes.announce()
        return socket

    async def send(self, envelope: Json) -> Json:
        """Waits for a connection and then for the ack, without limit: the caller keeps the time."""
        while not self.connections:
            await self._changes.after(self._changes.version, at_most=1)
        envelope_id = str(uuid.uuid4())
        ack: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._awaited[envelope_id] = ack
        try:
            await random.choice(self.connections).send_json({"envelope_id": envelope_id, **envelope})
            return await ack
        finally:
            del self._awaited[envelope_id]

    async def close(self) -> None:
        await asyncio.gather(*(socket.close() for socket in self.connections))

    def _take_ack(self, frame: str) -> None:
        try:
            body = json.loads(frame)
            ack = self._awaited[body["envelope_id"]]
        except (ValueError, KeyError, TypeError):
            return  # late, or not an ack at all
        if not ack.done():
            payload = body.get("payload")
            ack.set_result(payload if isinstance(payload, dict) else {})
