"""What holds for every request that the product sends: its route, its credentials and its pace."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

T = TypeVar("T")

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def is_exempt_from_proxy(url: str) -> bool:
    address = urlsplit(url)
    host = address.hostname or ""
    port = address.port or (443 if address.scheme in ("https", "wss") else 80)
    return host in THIS_MACHINE or bool(proxy_bypass_environment(f"{host}:{port}"))


def proxy_for(url: str) -> str | None:
    """By HTTPS_PROXY and NO_PROXY. Plain HTTP goes direct, as a proxy could read its credentials."""
    if not url.lower().startswith("https:") or is_exempt_from_proxy(url):
        return None
    proxy = getproxies_environment().get("https", "").strip()
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy or None


def require_https(url: str) -> None:
    """For a setting's validator. Plain HTTP may go to this machine only."""
    address = urlsplit(url)
    if address.scheme != "https" and not (address.scheme == "http" and address.hostname in THIS_MACHINE):
        raise ValueError("it must start with https://")


def fits_a_header(key: str) -> bool:
    return bool(re.fullmatch(r"[!-~]+", key))


def retry_after(headers: Mapping[str, str], usual: T) -> float | T:
    """The seconds that a server asks us to wait. It may name them, or a date."""
    given = {name.lower(): str(value) for name, value in headers.items()}
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(given[name]) / per_second):
                return max(0, seconds)
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(given["retry-after"]).timestamp() - time.time())
    return usual
