"""What stands before every page: sign-in, the refusal of other sites' requests, and errors as pages."""

import re

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from redis.exceptions import RedisError

from bot.console.access import COOKIE, is_cross_site
from bot.console.guesses import TooManyGuesses
from bot.console.site import SITE, Problem, Site, form_of
from bot.replay import CannotReplay
from bot.runtime.errors import SetupError

log = structlog.get_logger()
routes = web.RouteTableDef()

HOME = "/console"
CHALLENGE = {"WWW-Authenticate": 'Bearer realm="Countersign"'}
REBOUND = "Open this at localhost or at an IP address."
REDIS_AWAY = "Redis does not answer. Try again in a moment."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_PUBLIC = ("static", "sign_in")
_OWN_PAGE = re.compile(r"/console(?:[/?][!-\[\]-~]*)?")


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


@web.middleware
async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    site = request.app[SITE]
    try:
        return await _admit(site, request) or await handler(request)
    except TooManyGuesses as refusal:
        response = await site.page(request, "sign_in", 429, wanted=HOME, problem=str(refusal))
        response.headers.update(refusal.headers)
        return response
    except Problem as problem:
        status, sentence = problem.status, str(problem)
    except (SetupError, CannotReplay) as error:
        status, sentence = 409, str(error)
    except RedisError:
        status, sentence = 503, REDIS_AWAY
    except web.HTTPNotFound:
        status, sentence = 404, "There is no such page."
    except web.HTTPRequestEntityTooLarge:
        status, sentence = 413, "That is too large: the console takes up to 4 MB at a time."
    except web.HTTPException:
        raise
    except Exception:
        log.exception("console page failed")
        status, sentence = 500, "Something went wrong on the console's side. The log says where."
    return await site.page(request, "problem", status, sentence=sentence)


async def _admit(site: Site, request: web.Request) -> web.Response | None:
    """None lets the request through."""
    access, changes = site.access, request.method not in ("GET", "HEAD")
    if access.is_rebound(request):
        raise Problem(403, REBOUND)
    public, bearer = request.match_info.route.name in _PUBLIC, access.has_bearer(request)
    if not (public or bearer or access.is_open or access.has_session(request)):
        return await _ask_for_token(request, HOME if changes else request.raw_path)
    if changes and is_cross_site(request):
        raise Problem(403, "Requests from other sites are refused.")
    needs_key = changes and not (public or bearer)
    if needs_key and not access.is_form_key(request, (await form_of(request)).get("form_key", "")):
        raise Problem(403, "This form is out of date. Go back, reload its page and send it again.")
    return None


async def _ask_for_token(request: web.Request, wanted: str, problem: str = "") -> web.Response:
    response = await request.app[SITE].page(request, "sign_in", 401, wanted=wanted, problem=problem)
    response.headers.update(CHALLENGE)
    return response


def see(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})


@routes.get("/sign-in")
async def sign_in_again(_: web.Request) -> web.Response:
    return see(HOME)


@routes.post("/sign-in", name="sign_in")
async def sign_in(request: web.Request) -> web.Response:
    access, form = request.app[SITE].access, await form_of(request)
    wanted = form["wanted"] if _OWN_PAGE.fullmatch(form.get("wanted", "")) else HOME
    if not access.is_token(request, form.get("token", "")):
        log.warning("console sign-in refused")
        return await _ask_for_token(request, wanted, "That is not the token.")
    access.start_session(request, response := see(wanted))
    return response


@routes.post("/sign-out")
async def sign_out(_: web.Request) -> web.Response:
    response = see(HOME)
    response.del_cookie(COOKIE, path=HOME)
    return response
