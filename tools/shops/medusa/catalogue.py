"""Medusa's products, their prices and their stock."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from tools.model.orders import Product, Variant
from tools.shops.medusa import records
from tools.shops.medusa.api import Api, TooMany
from tools.shops.medusa.customers import is_id
from tools.shops.search_keys import product_words
from tools.values.money import ZERO, rounded, total

MOST_SEARCH_WORDS = 4
HITS_PER_WORD = 50

_NO_OPTION = "Default option value"  # what Medusa's admin gives a product without variants


def options_of(values: Iterable[records.OptionValue]) -> dict[str, str]:
    return dict(sorted((each.option.title, each.value) for each in values if each.value != _NO_OPTION))


def category_of(categories: Iterable[records.Named]) -> str | None:
    return min((each.name for each in categories), default=None)


def tags_of(tags: Iterable[records.Tag]) -> tuple[str, ...]:
    return tuple(sorted(each.value for each in tags))


def list_price(variant: records.Variant, currency: str, region_id: str = "") -> Decimal | None:
    """For one unit: the region's own price, else the currency's, else another region's."""
    prices = [p for p in variant.prices if p.currency_code.upper() == currency and p.min_quantity <= 1]
    fitting = [each for each in prices if each.rules == {"region_id": region_id}]
    fitting += [each for each in prices if not each.rules]
    fitting += [] if region_id else prices
    return fitting[0].amount if fitting else None


def to_product(record: records.Product, currency: str) -> Product:
    variants = tuple(
        Variant(
            item_id=variant.id,
            options=options_of(variant.options),
            price=rounded(list_price(variant, currency) or ZERO, currency),
            available=record.status == "published" and bool(variant.prices) and _stock(variant) != 0,
            stock=_stock(variant),
        )
        for variant in sorted(record.variants, key=lambda each: (each.variant_rank, each.id))
    )
    return Product(
        id=record.id,
        name=record.title,
        category=category_of(record.categories),
        variants=variants,
        description=record.description or None,
        tags=tags_of(record.tags),
    )


class Catalogue:
    def __init__(self, api: Api) -> None:
        self._api = api

    async def get(self, product_or_variant_id: str) -> records.Product | None:
        for by in ("id", "variants[id]") if is_id(product_or_variant_id) else ():
            if found := await self._read({by: product_or_variant_id}):
                return found[0]
        return None

    async def search(self, query: str, limit: int) -> list[records.Product]:
        """Word by word, as Medusa finds nothing for a plural or for a word that it does not have."""
        words, titles = product_words(query), {}
        for word in [query[:100], *sorted(words, key=lambda each: (-len(each), each))[:MOST_SEARCH_WORDS]]:
            search = {"q": word, "status[]": "published", "fields": "id,title"}
            for hit in await self._api.first(records.Product, "products", search, HITS_PER_WORD):
                titles[hit.id] = product_words(hit.title)
        best = sorted(titles, key=lambda each: (-len(words & titles[each]), len(titles[each]), each))[:limit]
        found = await self._read({"id[]": best}) if best and words else []
        return sorted(found, key=lambda each: best.index(each.id))

    async def vocabulary(self) -> set[str]:
        terms: set[str] = set()
        query = {"fields": "id,title,categories.name,tags.value,variants.id,variants.options.value"}
        with suppress(TooMany):
            async for product in self._api.each(records.Product, "products", query):
                terms |= {product.title, *(each.value for one in product.variants for each in one.options)}
                terms |= {*tags_of(product.tags), *(each.name for each in product.categories)}
        return terms

    async def _read(self, which: dict[str, str | list[str]]) -> list[records.Product]:
        return await self._api.every(records.Product, "products", {**which, "fields": records.Product.FIELDS})


def _stock(variant: records.Variant) -> int | None:
    """None when it can be sold without limit. A kit has as many as its scarcest part allows."""

    def spare(part: records.Part) -> Decimal:
        return total(
            each.stocked_quantity - each.reserved_quantity for each in part.inventory.location_levels
        )

    if variant.allow_backorder or not variant.manage_inventory:
        return None
    return min(
        (max(int(spare(part) // part.required_quantity), 0) for part in variant.inventory_items), default=None
    )
