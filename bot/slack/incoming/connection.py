"""The Bolt app, and the two ways in which Slack reaches it."""

import logging
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import structlog
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.middleware.async_middleware import AsyncMiddleware
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_bolt.response import BoltResponse

from bot.config.settings import Settings
from bot.slack.client.api import Installation, SlackApi

log = structlog.get_logger()


class SlackIngress:
    def __init__(self, api: SlackApi, installation: Installation, settings: Settings) -> None:
        self._api = api
        self._app_token = settings.slack_app_token
        self._socket: AsyncSocketModeHandler | None = None
        signing_secret = settings.slack_signing_secret
        self.app = _bolt_app(api, installation, signing_secret.get_secret_value() if signing_secret else None)

    async def connect(self) -> None:
        if self._app_token is not None:
            token = self._app_token.get_secret_value()
            # The SDK would retry a wrong token for ever, in silence.
            opened = await self._api.check_token("SLACK_APP_TOKEN", "apps.connections.open", token)
            self._socket = AsyncSocketModeHandler(self.app, token)
            self._socket.client.wss_uri = opened["url"]
            self._socket.client.proxy = self._api.proxy_for(opened["url"])
            await self._socket.client.connect()  # type: ignore[no-untyped-call]

    async def close(self) -> None:
        if self._socket is not None and not self._socket.client.closed:
            await self._socket.client.close()  # type: ignore[no-untyped-call]

    async def is_connected(self) -> bool:
        return self._socket is None or await self._socket.client.is_connected()

    async def connection(self) -> object:
        """Another object after each reconnection, and None while there is no connection."""
        if not await self.is_connected():
            return None
        return self if self._socket is None else self._socket.client.current_session

    async def handle_http(self, request: web.Request) -> web.Response:
        if self._app_token is not None:
            raise web.HTTPNotFound
        if not request.headers.get("X-Slack-Request-Timestamp", "").isdecimal():
            raise web.HTTPUnauthorized
        try:
            bolt_request = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self.app.async_dispatch(bolt_request))


@dataclass(frozen=True)
class _OnlyOurWorkspace(AsyncMiddleware):
    installation: Installation

    async def async_process(
        self, *, req: AsyncBoltRequest, resp: BoltResponse, next: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse | None:
        if req.body.get("type") == "app_rate_limited":
            log.error("Slack is dropping events: the app is over its hourly limit")
        elif "event" not in req.body or _is_for(self.installation, req.body):
            return await next()
        return BoltResponse(status=200, body="")


def _bolt_app(api: SlackApi, installation: Installation, signing_secret: str | None) -> AsyncApp:
    # With a client id in the environment, Bolt would switch to OAuth and discard the token.
    os.environ.pop("SLACK_CLIENT_ID", None)
    us = AuthorizeResult(
        enterprise_id=installation.enterprise_id,
        team_id=installation.team_id,
        bot_token=api.client.token,
        bot_id=installation.bot_id,
        bot_user_id=installation.bot_user_id,
    )

    async def authorize() -> AuthorizeResult:
        # Bolt's own would call auth.test, and acknowledge and drop the event if that failed.
        return us

    async def on_error(error: Exception) -> BoltResponse:
        log.error("not stored, so not acknowledged", exc_info=error)
        return BoltResponse(status=500, body="")

    # Bolt warns that it does not use the client's token, which is what `authorize` is for.
    logging.getLogger("slack_bolt.AsyncApp").addFilter(_not_from_the_constructor)
    app = AsyncApp(
        name="countersign",
        client=api.client,
        authorize=authorize,
        signing_secret=signing_secret or os.urandom(32).hex(),
        process_before_response=True,
        attaching_conversation_kwargs_enabled=False,
    )
    app.middleware(_OnlyOurWorkspace(installation))
    app.error(on_error)
    return app


def _not_from_the_constructor(record: logging.LogRecord) -> bool:
    return record.funcName != "__init__"


def _is_for(installation: Installation, body: dict[str, Any]) -> bool:
    """Clicks and commands are judged by who sent them; an event names the installation it is for."""
    teams = {body.get("team_id"), *(each.get("team_id") for each in body.get("authorizations") or ())}
    return installation.team_id in teams
