"""Answers as people type them. Each reader returns the setting's value, or raises ValueError with the fix."""

import re
from collections.abc import Collection
from contextlib import suppress

import httpx

from tools.http.client import open_client
from tools.http.policy import require_https

_OWN_DOMAIN = r"[a-z0-9-]+\.myshopify\.com"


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
