"""The page has no sign-in, so it answers only to itself."""

import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def guarded(handler: Handler, *, linkable: bool = False) -> Handler:
    """`linkable` lets a link on another site lead here; the Host header is checked all the same."""

    async def serve(request: web.Request) -> web.StreamResponse:
        if not _is_own_host(request):
            raise web.HTTPForbidden(text="Open this page at localhost or at an IP address.")
        if not linkable and _is_cross_site(request):
            raise web.HTTPForbidden(text="Requests from other sites are refused.")
        response = await handler(request)
        if not response.prepared:
            response.headers.update(_HEADERS)
        return response

    return serve


def _is_own_host(request: web.Request) -> bool:
    # Another site can point its own name at this machine, but can't be served from a bare address of ours.
    try:
        host = request.url.host or ""
        if host != "localhost":
            ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _is_cross_site(request: web.Request) -> bool:
    own = f"{request.scheme}://{request.host}"
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    return request.headers.get("Origin", own) != own or site not in ("same-origin", "none")
