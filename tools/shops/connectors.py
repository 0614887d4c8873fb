"""Opens a shop by the name in COUNTERSIGN_SHOP."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from tools.core.read_only import WritesRefused
from tools.model.shop import Shop, ShopNeedsFix, ShopUnavailable
from tools.shops.builtin import BuiltinShop

GROUP = "countersign.shops"
CHECK_SECONDS = 30

_SHIPPED = (
    EntryPoint("shopify", "tools.shops.shopify:connect", GROUP),
    EntryPoint("medusa", "tools.shops.medusa:connect", GROUP),
)
_METHODS = tuple(name for name in dir(Shop) if not name.startswith("_") and callable(getattr(Shop, name)))


@asynccontextmanager
async def open_shop(
    name: str, data_dir: Path, *, read_only: bool = False, check: bool = True
) -> AsyncIterator[Shop]:
    """Raises `ShopNeedsFix`. Without `check` nothing is sent yet, and the currency may be unknown."""
    shop = BuiltinShop(data_dir) if name.casefold() == "builtin" else _connect(name)
    try:
        if check:
            await check_shop(shop)
        yield WritesRefused(shop) if read_only else shop
    finally:
        await shop.close()


async def check_shop(shop: Shop) -> str:
    """A line that says which shop answered. Raises `ShopNeedsFix`, also when none does."""
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await shop.check()
    except ShopNeedsFix:
        raise
    except (ShopUnavailable, TimeoutError, ConnectionError) as error:
        cause = f" ({str(error).rstrip('.')})" if str(error) else ""
        raise ShopNeedsFix(
            f"The shop did not answer{cause}. Check its address, and that it is running."
        ) from error


def _connect(name: str) -> Shop:
    known = {each.name.casefold(): each for each in (*entry_points(group=GROUP), *_SHIPPED)}
    if (entry := known.get(name.casefold())) is None:
        raise ShopNeedsFix(
            f"COUNTERSIGN_SHOP is wrong: there is no connector called {name!r}. "
            f"Use one of {', '.join(sorted({'builtin', *known}))}, or install the plug-in."
        )
    try:
        connect = entry.load()
    except (ImportError, AttributeError) as error:
        raise ShopNeedsFix(f"The connector {entry.name} cannot be loaded: {error}. Reinstall it.") from error
    shop: Shop = connect()
    if missing := [method for method in _METHODS if not hasattr(shop, method)]:
        raise ShopNeedsFix(f"The connector {entry.name} lacks {', '.join(missing)}. See docs/plug-ins.md.")
    return shop
