"""The HTTP API. It stores a message in the inbox, and relays what the worker that takes it reports."""

import json
from typing import Any

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from redis.exceptions import RedisError

from bot.console.access import is_cross_site
from bot.console.guard import CHALLENGE, REBOUND, REDIS_AWAY
from bot.console.guesses import TooManyGuesses
from bot.console.relay import Relay, Streams
from bot.console.site import SITE, Problem, Site
from bot.handlers.api.requests import ApiRequests
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS

log = structlog.get_logger()
routes = web.RouteTableDef()

MAX_NAME_CHARACTERS = 200
# In one process. Each of them polls Redis, and staff in Slack share its time.
MAX_OPEN_REQUESTS = 200
STREAMS = web.AppKey("streams", Streams)
_RETRY_LATER = {"Retry-After": "5"}
_LIMITS = {"conversation": MAX_NAME_CHARACTERS, "text": MAX_MESSAGE_CHARACTERS}


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The console's cookie does not count here, so no page can call the API in a person's name."""
    access = request.app[SITE].access
    try:
        if not (access.is_open or access.has_bearer(request)):
            return _error(401, "Send COUNTERSIGN_CONSOLE_TOKEN as `Authorization: Bearer TOKEN`.", CHALLENGE)
        if access.is_rebound(request):
            return _error(403, REBOUND)
        if access.is_open and is_cross_site(request):
            return _error(403, "Requests from other sites are refused.")
        return await handler(request)
    except TooManyGuesses as refusal:
        return _error(429, str(refusal), refusal.headers)
    except Problem as problem:
        return _error(problem.status, str(problem))
    except RedisError:
        return _error(503, REDIS_AWAY)
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as wrong:
        allowed = {"Allow": wrong.headers["Allow"]} if "Allow" in wrong.headers else None
        return _error(wrong.status, "The API has POST /api/chat and GET /api/chat/REQUEST_ID.", allowed)
    except Exception:
        if request.writer.output_size:  # a stream has begun, and no second response can follow
            raise
        log.exception("API request failed")
        return _error(500, "Something went wrong on my side. The log says where.")


def _error(status: int, sentence: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": sentence}, status=status, headers=headers)


@routes.post("/chat")
async def chat(request: web.Request) -> web.StreamResponse:
    conversation, text = await _message_in(request)
    site, streams = request.app[SITE], request.app[STREAMS]
    requests = _requests(site)
    if streams.open >= MAX_OPEN_REQUESTS:
        return _error(429, f"{MAX_OPEN_REQUESTS} requests are open. Wait for one to end.", _RETRY_LATER)
    streams.open += 1
    try:
        # Callers that hang up leave their jobs behind, so the open requests alone do not tell.
        if (await site.stores.inbox.backlog()).waiting >= site.settings.busy_backlog:
            return _error(429, "Too much work waits (COUNTERSIGN_BUSY_BACKLOG). Ask later.", _RETRY_LATER)
        request_id = await requests.submit(conversation, text)
        return await Relay(request, requests, site.stores.traces, streams, request_id).run()
    finally:
        streams.open -= 1


async def end_streams(app: web.Application) -> None:
    app[STREAMS].closing = True


@routes.get("/chat/{request_id}")
async def fetch(request: web.Request) -> web.Response:
    request_id = request.match_info["request_id"]
    state = await _requests(request.app[SITE]).state(request_id)
    if state is None:
        raise Problem(404, "There is no request with that id, or its result has expired.")
    if state.result is None:
        return web.json_response({"request_id": request_id, "status": "running"}, status=202)
    return web.json_response({"request_id": request_id, **state.result.model_dump(mode="json")})


def _requests(site: Site) -> ApiRequests:
    return ApiRequests(site.stores.inbox, site.stores.policy)


async def _message_in(request: web.Request) -> tuple[str, str]:
    shape = 'Send a JSON object such as {"conversation": "ticket-17", "text": "Where is #A1004230?"}.'
    try:
        body = json.loads(await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise Problem(
            413, f"The body is too large: text takes {MAX_MESSAGE_CHARACTERS:,} characters."
        ) from None
    except web.RequestPayloadError:
        raise Problem(400, "The body could not be read: check its Content-Encoding.") from None
    except UnicodeDecodeError:
        raise Problem(400, "The body is not UTF-8.") from None
    except (ValueError, RecursionError):
        raise Problem(400, f"The body is not JSON. {shape}") from None
    if not isinstance(body, dict):
        raise Problem(400, f"The body is not an object. {shape}")
    if unknown := [name for name in body if name not in _LIMITS]:
        raise Problem(400, f"There is no field `{unknown[0][:40]}`: the fields are conversation and text.")
    return _field(body, "conversation"), _field(body, "text")


def _field(body: dict[str, Any], name: str) -> str:
    if name not in body:
        raise Problem(400, f"`{name}` is missing.")
    if not isinstance(body[name], str):
        raise Problem(400, f"`{name}` must be a string.")
    text: str = body[name].encode(errors="replace").decode().replace("\0", "").replace("\xa0", " ").strip()
    if not text:
        raise Problem(400, f"`{name}` is empty.")
    if len(text) > _LIMITS[name]:
        raise Problem(400, f"`{name}` is over {_LIMITS[name]:,} characters.")
    return text
