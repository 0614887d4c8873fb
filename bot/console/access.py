"""Who may use the console and the API, and from where."""

import hmac
import ipaddress
import secrets
import time
from urllib.parse import urlsplit

from aiohttp import web

from bot.config.settings import Settings
from bot.console.guesses import Guesses
from bot.privacy.secret import current_secret

COOKIE = "countersign_console"
SESSION_SECONDS = 12 * 3600


class Access:
    """Without a token, everyone who can reach the port is let in. That is for the demo alone.

    A session is a signed expiry time, so any worker can check it, and a new token ends them all.
    """

    def __init__(self, settings: Settings) -> None:
        token = settings.console_token
        self.is_open = token is None
        self._token = _encoded(token.get_secret_value()) if token else secrets.token_bytes(32)
        # Were the token the whole key, a made-up cookie would test a guess without being counted.
        self._key = hmac.digest(_encoded(current_secret(settings)[0]), b"console\0" + self._token, "sha256")
        self._guesses = Guesses(settings.proxies)

    def is_token(self, request: web.Request, given: str) -> bool:
        """Raises TooManyGuesses, for the right token too: else the answer would still tell which it is."""
        if self.is_open or not given.strip():
            return False
        self._guesses.require_a_try_left(request)
        if not (is_right := hmac.compare_digest(_encoded(given.strip()), self._token)):
            self._guesses.note_wrong(request)
        return is_right

    def has_bearer(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.is_token(request, given)

    def has_session(self, request: web.Request) -> bool:
        claim, _, signature = request.cookies.get(COOKIE, "").rpartition(".")
        return self._is_signed("session", claim, signature) and int(claim.partition(".")[0]) > time.time()

    def start_session(self, request: web.Request, response: web.StreamResponse) -> None:
        claim = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(8)}"
        response.set_cookie(
            COOKIE,
            f"{claim}.{self._signature('session', claim)}",
            max_age=SESSION_SECONDS,
            path="/console",
            httponly=True,
            samesite="Lax",  # so that a link from Slack opens signed in
            # The browser's own word, as a proxy in front may be what speaks TLS.
            secure=request.headers.get("Origin", "").startswith("https:"),
        )

    def form_key(self, request: web.Request) -> str:
        """Every form carries it. Another site can't read it, and it is good for one session only."""
        return self._signature("form", request.cookies.get(COOKIE, ""))

    def is_form_key(self, request: web.Request, given: str) -> bool:
        return self._is_signed("form", request.cookies.get(COOKIE, ""), given)

    def is_rebound(self, request: web.Request) -> bool:
        """Another site can point its own name at this machine, but can't be served from a bare address."""
        if not self.is_open:
            return False
        try:
            if (host := request.url.host) != "localhost":
                ipaddress.ip_address(host or "")
        except ValueError:
            return True
        return False

    def _signature(self, purpose: str, value: str) -> str:
        return hmac.new(self._key, _encoded(f"{purpose}\0{value}"), "sha256").hexdigest()

    def _is_signed(self, purpose: str, value: str, signature: str) -> bool:
        return hmac.compare_digest(_encoded(signature), self._signature(purpose, value).encode())


def is_cross_site(request: web.Request) -> bool:
    """Sec-Fetch-Site comes first, as it holds behind a proxy that rewrites Host too."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    try:
        return origin is not None and urlsplit(origin).netloc != request.host
    except ValueError:
        return True


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
