"""How a search's speed depends on the built-in shop's size: python benchmarks/find_orders.py

Both shops hold the sample shop and 1,000 of its orders again. The large one has older, delivered orders too,
up to 100,000. They are asked in turns, and it fails when a search takes twice as long in the large one.
"""

import asyncio
import gc
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from tools import OrderQuery
from tools.lookups.finding import MOST_FOUND
from tools.shops.builtin import BuiltinShop
from tools.shops.sample import sample_shop

SIZES = (1_000, 100_000)
ROUNDS = 7
NOW = datetime.now(UTC)
QUERIES = {
    "tracking number": OrderQuery(tracking_number="1Z999AA10123456710"),
    "unknown tracking number": OrderQuery(tracking_number="0000000000"),
    "stalled at UPS": OrderQuery(carrier="UPS", quiet_before=NOW - timedelta(5)),
    "delivered (cut at 200)": OrderQuery(states=frozenset({"delivered"})),
    "pending, one product": OrderQuery(states=frozenset({"pending"}), product_ids=frozenset({"520002"})),
}


def shop_of(size: int) -> dict[str, Any]:
    data = sample_shop(NOW.date())
    plain = [each for key, each in data["orders"].items() if key not in data["returns"]]
    recent, old = cycle(plain), cycle(each for each in plain if each["status"] == "delivered")
    for number in range(size):
        order = dict(next(recent if number < SIZES[0] else old), order_id=f"#B{number:07}")
        order["fulfillments"] = [
            each | {"tracking_id": [f"77{number:010}"]} for each in order["fulfillments"]
        ]
        if number >= SIZES[0]:
            order["placed_at"] = (NOW - timedelta(100, minutes=number)).isoformat()
        name = f"{order['user_id']}_{number // 200}"  # so that a customer has some ten orders in either shop
        buyer = data["users"].setdefault(
            name, data["users"][order["user_id"]] | {"user_id": name, "orders": []}
        )
        buyer["orders"].append(order["order_id"])
        data["orders"][order["order_id"]] = order | {"user_id": name}
    return data


async def main(folder: Path) -> bool:
    gc.disable()  # it would walk the large shop's data during either shop's turn
    shops = [BuiltinShop(folder / str(size)) for size in SIZES]
    for shop, size in zip(shops, SIZES, strict=True):
        shop.import_data(shop_of(size))
    ratios = []
    for name, query in QUERIES.items():
        times: list[list[float]] = [[], []]
        for _ in range(ROUNDS):
            for shop, taken in zip(shops, times, strict=True):
                started = time.process_time()
                await shop.search_orders(query, MOST_FOUND + 1)
                taken.append(1000 * (time.process_time() - started))
        small, large = map(statistics.median, times)
        ratios.append(large / small)
        print(f"{name:28} {small:7.1f} ms {large:7.1f} ms of CPU  × {ratios[-1]:.2f}")
    return max(ratios) < 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch))))
