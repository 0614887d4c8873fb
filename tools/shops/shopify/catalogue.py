"""Products, and the names in them."""

import re

from tools.model.orders import Product
from tools.shops.shopify import search
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.ids import global_id, number_of, to_global
from tools.shops.shopify.records import Listing
from tools.shops.shopify.translate import to_product

PRODUCTS_NAMED = 2500  # the most recently changed; each page draws on the same rate limit as staff do


class Catalogue:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def get(self, product_id: str) -> Product | None:
        product, variant = global_id("Product", product_id), global_id("ProductVariant", product_id)
        if (either := product or variant) is None:
            return None
        number = number_of(either)
        answer = await self._client.query(
            "product", product=to_global("Product", number), variant=to_global("ProductVariant", number)
        )
        node = (product and answer["product"]) or (
            variant and (answer["productVariant"] or {}).get("product")
        )
        return await self._whole(node) if node else None

    async def search(self, text: str, limit: int) -> list[Product]:
        # Each word is a prefix, so that without its plural ending it finds both forms.
        stems = [re.sub(r"(?<=\w{3})(?:ies|es|s)$", "", word) for word in search.words(text)]
        if not stems:
            return []
        query = " ".join([*(f"{stem}*" for stem in stems), "status:active"])
        answer = await self._client.query("products", query=query, first=min(limit, 50))
        return [await self._whole(node) for node in answer["products"]["nodes"]]

    async def vocabulary(self) -> set[str]:
        names: set[str | None] = set()
        read = 0
        async for nodes in self._client.pages("product_names", ["products"]):
            for node in nodes:
                names |= {node["title"], node["vendor"], node["productType"], *node["tags"]}
                names |= {value for option in node["options"] for value in option["values"]}
            if (read := read + len(nodes)) >= PRODUCTS_NAMED:
                break
        for order in (await self._client.query("carriers"))["orders"]["nodes"]:
            names |= {each["company"] for parcel in order["fulfillments"] for each in parcel["trackingInfo"]}
        return set(filter(None, names))

    async def _whole(self, node: Json) -> Product:
        await self._client.read_on(node["variants"], "product_variants", ["product", "variants"], node["id"])
        return to_product(Listing.read(node))
