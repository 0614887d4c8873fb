"""Slows whoever guesses at the token. Each process counts for itself, so it holds while Redis is away."""

import ipaddress
import math
import time
from collections import deque

from aiohttp import web

MOST_GUESSES = 10
WINDOW_SECONDS = 300
_MOST_SOURCES = 10_000


class TooManyGuesses(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong tokens came from your address. Try again in {seconds} seconds.")
        self.headers = {"Retry-After": str(seconds)}


class Guesses:
    def __init__(self, proxies: int) -> None:
        self._proxies = proxies
        self._wrong: dict[str, deque[float]] = {}

    def require_a_try_left(self, request: web.Request) -> None:
        times = self._wrong.get(self._source(request), deque())
        if len(times) == MOST_GUESSES and (wait := times[0] + WINDOW_SECONDS - time.monotonic()) > 0:
            raise TooManyGuesses(math.ceil(wait))

    def note_wrong(self, request: web.Request) -> None:
        source = self._source(request)
        self._wrong[source] = self._wrong.pop(source, deque(maxlen=MOST_GUESSES))
        self._wrong[source].append(time.monotonic())
        if len(self._wrong) > _MOST_SOURCES:
            del self._wrong[next(iter(self._wrong))]

    def _source(self, request: web.Request) -> str:
        """Only what the operator's own proxies added to X-Forwarded-For is believed."""
        forwarded = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
        hops = [request.remote or "", *reversed(forwarded)]
        try:
            address = ipaddress.ip_address(hops[self._proxies].strip())
        except (IndexError, ValueError):
            return hops[0]
        if isinstance(address, ipaddress.IPv6Address):  # one subscriber has a whole /64
            return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
        return str(address)
