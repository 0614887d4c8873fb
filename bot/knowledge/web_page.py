"""Reads the one page or file at an address that the operator gave."""

import asyncio
import mimetypes
from pathlib import Path

import httpx

from bot.knowledge.document import Document, Unreadable
from bot.knowledge.formats import MAX_FILE_BYTES, is_supported, read_data
from tools.http.client import open_client

_SECONDS = 30
_MOST_REDIRECTS = 5


async def read_page(address: str) -> Document:
    try:
        async with asyncio.timeout(_SECONDS), open_client(timeout=_SECONDS) as client:
            data, suffix = await _download(client, httpx.URL(address))
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise Unreadable("the site did not answer. Check the address") from error
    return await asyncio.to_thread(read_data, data, suffix)


async def _download(client: httpx.AsyncClient, url: httpx.URL) -> tuple[bytes, str]:
    for _ in range(_MOST_REDIRECTS + 1):
        async with client.stream("GET", url) as response:
            if response.next_request is None:
                return await _body(response), _suffix(response)
            moved = response.next_request.url
        if moved.host.removeprefix("www.") != url.host.removeprefix("www."):
            raise Unreadable(f"it leads to another site. If that is the right page, add {moved}")
        if moved.path.rstrip("/").endswith(("/password", "/login")):
            raise Unreadable("it needs a password. Save the page from your browser, and add that file")
        url = moved
    raise Unreadable("it redirects again and again")


async def _body(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise Unreadable(
            f"the site answered {response.status_code}. If it opens in a browser, save it and add the file"
        )
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(f"it is over {MAX_FILE_BYTES // 10**6} MB")
    return bytes(data)


def _suffix(response: httpx.Response) -> str:
    """Servers call any file that they don't know plain text, or bytes."""
    kind, path = (
        response.headers.get("content-type", "").split(";")[0].strip().lower(),
        Path(response.url.path),
    )
    if "html" not in kind and is_supported(path):
        return path.suffix
    return ".html" if "html" in kind or not kind else mimetypes.guess_extension(kind) or ""
