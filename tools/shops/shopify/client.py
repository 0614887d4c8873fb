"""Sends operations. A request is sent again only if it reads, or if Shopify says that it did not run."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any, TypeAlias

import httpx

from tools.http.client import open_client
from tools.http.policy import retry_after
from tools.model.shop import ShopNeedsFix, ShopUnavailable
from tools.shops.shopify import faults
from tools.shops.shopify.documents import API_VERSION, document
from tools.shops.shopify.settings import ShopifySettings
from tools.shops.shopify.tokens import Tokens

Json: TypeAlias = dict[str, Any]

READ_SECONDS = 6
WRITE_SECONDS = 20
RETRY_SECONDS = 0.25
THROTTLE_SECONDS = 10  # in all, for one request
REQUESTS_AT_ONCE = 8


class Throttled(ShopUnavailable):
    def __init__(self, seconds: float) -> None:
        super().__init__("Shopify is limiting the rate of requests")
        self.seconds = max(seconds, RETRY_SECONDS)


class Client:
    def __init__(self, settings: ShopifySettings, transport: httpx.AsyncBaseTransport | None) -> None:
        self._http = open_client(
            transport, base_url=settings.url, timeout=READ_SECONDS, headers={"Accept": "application/json"}
        )
        self._tokens = Tokens(settings, self._http)
        self._slots = asyncio.Semaphore(REQUESTS_AT_ONCE)

    async def query(self, name: str, /, **variables: object) -> Json:
        try:
            return await self._paced(name, variables, writes=False)
        except (ShopNeedsFix, Throttled):
            raise
        except ShopUnavailable:
            await asyncio.sleep(RETRY_SECONDS)
            return await self._paced(name, variables, writes=False)

    async def mutate(self, name: str, /, **variables: object) -> Json:
        """The mutation's payload. Its `userErrors` are raised."""
        (payload,) = (await self._paced(name, variables, writes=True)).values()
        if not isinstance(payload, dict):
            raise ShopUnavailable("Shopify's answer is empty")
        if payload["userErrors"]:
            raise faults.of_user_errors(payload["userErrors"])
        return payload

    async def pages(
        self, name: str, path: Sequence[str], /, after: str | None = None, **variables: object
    ) -> AsyncIterator[list[Json]]:
        """The nodes of the connection at `path`, a page at a time."""
        while True:
            connection = await self.query(name, after=after, **variables)
            for step in path:
                connection = connection[step]
            yield connection["nodes"]
            if not connection["pageInfo"]["hasNextPage"]:
                return
            after = connection["pageInfo"]["endCursor"]

    async def read_on(self, connection: Json, name: str, path: Sequence[str], owner_id: str) -> None:
        """Adds the later pages to a connection that came as a part of its owner."""
        if (page := connection.pop("pageInfo"))["hasNextPage"]:
            async for nodes in self.pages(name, path, after=page["endCursor"], id=owner_id):
                connection["nodes"] += nodes

    def discard_token(self) -> None:
        """A token keeps the scopes that it was issued with, so a fix shows only in the next one."""
        self._tokens.discard()

    async def close(self) -> None:
        await self._http.aclose()

    async def _paced(self, name: str, variables: Json, *, writes: bool) -> Json:
        waited = 0.0
        while True:
            try:
                return await self._send(name, variables, writes=writes)
            except Throttled as throttled:
                waited += throttled.seconds
                if waited > THROTTLE_SECONDS:
                    raise
                await asyncio.sleep(throttled.seconds)
            except httpx.HTTPError as error:
                raise ShopUnavailable(f"no answer from Shopify: {type(error).__name__}") from None

    async def _send(self, name: str, variables: Json, *, writes: bool, may_renew: bool = True) -> Json:
        token = await self._tokens.current()
        async with self._slots:
            response = await self._http.post(
                f"/admin/api/{API_VERSION}/graphql.json",
                json={"query": document(name), "variables": variables},
                headers={"X-Shopify-Access-Token": token},
                timeout=WRITE_SECONDS if writes else READ_SECONDS,
            )
        try:
            if response.status_code != 401:
                return _data(response, writes=writes)
            fault = self._tokens.rejection()
        except faults.ScopeMissing as missing:
            fault = missing
        if not may_renew:
            raise fault
        self._tokens.discard(token)
        return await self._send(name, variables, writes=writes, may_renew=False)


def _data(response: httpx.Response, *, writes: bool) -> Json:
    if response.status_code == 429:
        raise Throttled(retry_after(response.headers, 1))
    if response.status_code != 200:
        raise faults.of_status(response.status_code)
    try:
        body = response.json()
        if errors := body.get("errors"):
            if faults.code_of(errors[0]) == "THROTTLED" and not body.get("data"):
                raise Throttled(_seconds_to_refill(body))
            if writes and any((body.get("data") or {}).values()):
                raise ShopUnavailable("Shopify ran the change, but its answer is incomplete")
            raise faults.of_errors(errors, ran="data" in body)
        return dict(body["data"])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ShopUnavailable("the answer is not Shopify's") from None


def _seconds_to_refill(body: Json) -> float:
    if not (cost := body.get("extensions", {}).get("cost")):
        return 1
    bucket = cost["throttleStatus"]
    return float((cost["requestedQueryCost"] - bucket["currentlyAvailable"]) / bucket["restoreRate"])
