"""The catalogue."""

from typing import Annotated

from pydantic import Field

from tools.core.context import Context
from tools.core.tool import tool
from tools.lookups.views import ShortView, View
from tools.model.orders import Product
from tools.values.money import formatted
from tools.values.result import NotFound
from tools.values.text import _

PRODUCTS_LISTED = 8
VARIANTS_LISTED = 100
DESCRIPTION_LENGTH = 600


class VariantView(View, frozen=True):
    item_id: str
    options: dict[str, str]
    price: str
    available: bool
    stock: int | None = None  # when the shop keeps a count


class ProductView(ShortView, frozen=True):
    product_id: str
    name: str
    category: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    available_variants: int
    variants: tuple[VariantView, ...]  # those in stock first, cheapest first
    more_variants: int = 0


class ProductSummary(View, frozen=True):
    product_id: str
    name: str
    category: str | None = None
    available_variants: int
    lowest_price: str | None = None  # of those in stock


class ProductsView(View, frozen=True):
    products: tuple[ProductSummary, ...]


@tool(effect="read")
async def get_product(
    context: Context,
    product_id: Annotated[str, Field(max_length=200, description="From get_order or search_products.")],
) -> ProductView:
    """A product's description, and its variants with item ids, options, prices and stock counts."""
    product = await context.shop.get_product(product_id)
    if product is None:
        raise NotFound(_("There is no product with that id."))
    variants = sorted(product.variants, key=lambda variant: (not variant.available, variant.price))
    return ProductView(
        product_id=product.id,
        name=product.name,
        category=product.category,
        description=_beginning(product.description or "") or None,
        tags=product.tags,
        available_variants=sum(variant.available for variant in variants),
        variants=tuple(
            VariantView(
                item_id=variant.item_id,
                options=variant.options,
                price=formatted(variant.price, context.shop.currency),
                available=variant.available,
                stock=variant.stock,
            )
            for variant in variants[:VARIANTS_LISTED]
        ),
        more_variants=len(variants[VARIANTS_LISTED:]),
    )


@tool(effect="read")
async def search_products(
    context: Context,
    query: Annotated[
        str,
        Field(
            max_length=200, title=_("a product's name"), description="Words of a product's name or category."
        ),
    ],
) -> ProductsView:
    """Find products in the catalogue. get_product then gives a product's variants."""
    products = await context.shop.search_products(query, PRODUCTS_LISTED)
    if not products:
        raise NotFound(_("No product matches those words."))
    return ProductsView(products=tuple(_summary(product, context.shop.currency) for product in products))


def _beginning(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= DESCRIPTION_LENGTH else f"{text[:DESCRIPTION_LENGTH]}…"


def _summary(product: Product, currency: str) -> ProductSummary:
    prices = [variant.price for variant in product.variants if variant.available]
    return ProductSummary(
        product_id=product.id,
        name=product.name,
        category=product.category,
        available_variants=len(prices),
        lowest_price=formatted(min(prices), currency) if prices else None,
    )
