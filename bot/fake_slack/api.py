"""The HTTP side of the Web API and of response URLs: arguments, tokens, records and injected faults."""

import contextlib
import json
import secrets
from typing import NamedTuple

from aiohttp import web

from bot.fake_slack.changes import Changes
from bot.fake_slack.directory import Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.faults import Failure, Faults
from bot.fake_slack.installation import Installation
from bot.fake_slack.methods import Method
from bot.fake_slack.responses import Responses

RESPONSE_URL = "response_url"  # its name in calls, refusals and faults
_JSON_ARGUMENTS = ("blocks", "view", "metadata", "chunks")


class Call(NamedTuple):
    method: str
    arguments: Json


class Refusal(NamedTuple):
    method: str
    error: str
    detail: str


class Api:
    def __init__(
        self, installation: Installation, methods: dict[str, Method], responses: Responses, changes: Changes
    ) -> None:
        self.calls: list[Call] = []
        self.refusals: list[Refusal] = []
        self._installation = installation
        self._methods = methods
        self._responses = responses
        self._changes = changes
        self.faults = Faults([*methods, RESPONSE_URL])

    def record(self, method: str, refused: Refused) -> None:
        if refused.error != "feature_disabled":  # no fault of the call: an app learns this only by asking
            self.refusals.append(Refusal(method, refused.error, refused.detail))
        self._changes.announce()

    async def serve_method(self, request: web.Request) -> web.Response:
        return await self._serve(request.match_info["method"], request)

    async def serve_response_url(self, request: web.Request) -> web.Response:
        return await self._serve(RESPONSE_URL, request, key=request.match_info["key"])

    async def _serve(self, name: str, request: web.Request, key: str | None = None) -> web.Response:
        call = Call(name, {})
        self.calls.append(call)
        failure = self.faults.take(name)
        try:
            call.arguments.update(await _arguments(request))
            token = str(call.arguments.pop("token", ""))
            if failure and failure.how != "cut_after_work":
                return _failed(failure, is_method=key is None)
            if key is not None:
                self._responses.use_url(key, call.arguments)
                return web.Response(text="ok")
            return web.json_response(
                {"ok": True, **self._run(call, token, request)}, headers=self._headers(None)
            )
        except Refused as refused:
            self.record(name, refused)
            if key is not None:
                return web.Response(text=refused.error, status=404 if refused.error.endswith("_url") else 400)
            return web.json_response(self._refusal_body(refused), headers=self._headers(refused))
        finally:
            self._changes.announce()
            if failure and failure.how.startswith("cut") and request.transport:
                request.transport.abort()

    def _run(self, call: Call, token: str, request: web.Request) -> Json:
        method = self._methods.get(call.method)
        if method is None:
            raise Refused("unknown_method", call.method)
        self._authenticate(method, request.headers.get("Authorization", "").removeprefix("Bearer ") or token)
        self._installation.origin = f"{request.scheme}://{request.host}"
        if method.scope:
            self._installation.require(method.scope)
        return method.run(call.arguments)

    def _authenticate(self, method: Method, token: str) -> None:
        if not token:
            raise Refused("not_authed")
        given = token.encode(errors="replace")
        is_app = secrets.compare_digest(given, self._installation.app_token.encode())
        is_bot = secrets.compare_digest(given, self._installation.bot_token.encode())
        if not (is_app or is_bot):
            raise Refused("invalid_auth")
        if is_app != method.takes_app_token:
            raise Refused("not_allowed_token_type")

    def _headers(self, refused: Refused | None) -> dict[str, str]:
        scopes = self._installation.scopes
        anonymous = refused and refused.error in ("not_authed", "invalid_auth")
        return {} if scopes is None or anonymous else {"X-OAuth-Scopes": ",".join(sorted(scopes))}

    def _refusal_body(self, refused: Refused) -> Json:
        body = {"ok": False, "error": refused.error}
        if refused.error == "missing_scope":
            provided = ",".join(sorted(self._installation.scopes or ()))
            return body | {"needed": refused.detail, "provided": provided}
        if refused.detail:
            return body | {"response_metadata": {"messages": [f"[ERROR] {refused.detail}"]}}
        return body


def _failed(failure: Failure, *, is_method: bool) -> web.Response:
    if failure.how == "rate_limit":
        wait = {"Retry-After": str(failure.retry_after)}
        return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=wait)
    if failure.how != "refusal":
        return web.json_response({"ok": False, "error": "internal_error"}, status=500)
    if is_method:
        return web.json_response({"ok": False, "error": failure.error})
    return web.Response(text=failure.error, status=404)


async def _arguments(request: web.Request) -> Json:
    arguments: Json = dict(request.query)
    if request.content_type != "application/json":
        arguments |= {name: str(value) for name, value in (await request.post()).items()}
    elif raw := await request.read():
        try:
            body = json.loads(raw)
        except ValueError:
            raise Refused("invalid_json") from None
        if not isinstance(body, dict):
            raise Refused("json_not_object")
        arguments |= {name: value for name, value in body.items() if value is not None}
    for name in _JSON_ARGUMENTS:
        if isinstance(arguments.get(name), str):
            with contextlib.suppress(ValueError):  # left a string, it gets the method's own refusal
                arguments[name] = json.loads(arguments[name])
    return arguments
