"""Answers as people type them. Each reader returns the setting's value, or raises ValueError with the fix."""

import re
from collections.abc import Collection
from contextlib import suppress

import httpx

from tools.http.client import open_client
from tools.http.policy import require_https

_AMOUNT = re.compile(
    r"(?:[A-Za-z]{0,3}\s?[$€£¥₹₩]?)\s?(\d[\d,.' ]*?)\s?(?:[$€£¥₹₩元]|[A-Za-z]{3}|dollars|euros|pounds|kr|zł)?"
)
_GROUPED = re.compile(r"(\d+|\d{1,3}(?:([,.' ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d{1,2}))?")
_OWN_DOMAIN = r"[a-z0-9-]+\.myshopify\.com"


def amount(typed: str) -> str:
    figure = _AMOUNT.fullmatch(typed)
    if not figure or not (parts := _GROUPED.fullmatch(figure[1])):
        raise ValueError("write an amount, such as 100 or $75.50")
    if re.fullmatch(r"\d+\.\d{3}", figure[1]):
        raise ValueError(f"{figure[1]} can be read in two ways; write it without a thousands mark")
    return re.sub(r"\D", "", parts[1]) + (f".{parts[3]}" if parts[3] else "")


def days(typed: str) -> str:
    if typed.lower() in ("unlimited", "no limit", "forever"):
        return "unlimited"
    if found := re.fullmatch(r"(\d{1,4})[ -]?(d|days?|weeks?)?", typed.lower()):
        count = int(found[1]) * (7 if (found[2] or "").startswith("week") else 1)
        if count <= 3650:
            return str(count)
    raise ValueError("write a number of days up to 3650, or `unlimited`")


def one_of(names: Collection[str], typed: str) -> str:
    """By its name, or by its number in the list."""
    for number, name in enumerate(names, 1):
        if re.sub(r"\W", "", typed.lower()) in (str(number), re.sub(r"\W", "", name.lower())):
            return name
    raise ValueError(f"choose one of {', '.join(names)}")


def web_address(typed: str) -> str:
    if "://" in typed:
        return typed
    return f"{'http' if re.match('localhost|127[.]', typed) else 'https'}://{typed}"


async def shopify_address(typed: str) -> str:
    """The Admin API answers only at the store's myshopify.com domain, which its storefront tells."""
    if "." not in typed or ".myshopify.com" in typed.lower() or "admin.shopify.com" in typed:
        return typed
    with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        async with open_client(timeout=10, follow_redirects=True) as client:
            told = (await client.get(httpx.URL(web_address(typed)).join("/meta.json"))).json()
        if re.fullmatch(_OWN_DOMAIN, told["myshopify_domain"]):
            return f"https://{told['myshopify_domain']}"
    if typed.startswith("http://"):
        require_https(typed)  # passes only for a stand-in on this machine
        return typed
    raise ValueError("no Shopify store answered there; give its myshopify.com address (Settings > Domains)")
