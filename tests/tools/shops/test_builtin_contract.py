from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from tools import ShopUnavailable
from tools.shops.builtin import BuiltinShop
from tools.shops.contract import Cut, ShopContract
from tools.values.money import rounded


class BuiltinBench:
    def __init__(self, folder):
        self.shop = BuiltinShop(folder)
        self.shop.import_data({"products": {}, "users": {}, "orders": {}})

    @contextmanager
    def _data(self):
        data = self.shop.export_data()
        yield data
        self.shop.import_data(data, replace=True)

    async def add_product(self, name, prices):
        variants = {
            f"parka-{size}": {
                "item_id": f"parka-{size}",
                "options": {"Size": size},
                "price": float(price),
                "available": True,
            }
            for size, price in prices.items()
        }
        with self._data() as data:
            data["products"]["parka"] = {"product_id": "parka", "name": name, "variants": variants}
        return "parka"

    async def add_order(self, seed):
        product, now = await self.shop.get_product("parka"), datetime.now(UTC).isoformat()
        units = [
            product.item(product.variant(line.item_id)) for line in seed.lines for _ in range(line.quantity)
        ]
        arrived = [line.item_id for line in seed.lines for _ in range(line.delivered)]
        parcel = {"tracking_id": ["1"], "item_ids": arrived, "status": "delivered", "delivered_at": now}
        user_id, (first, last) = seed.email.split("@")[0], seed.name.split()
        with self._data() as data:
            data["currency"] = seed.currency or "USD"
            paid = rounded(
                sum(unit.price for unit in units) * (100 - seed.percent_off) / 100, data["currency"]
            )
            order_id = f"#{1001 + len(data['orders'])}"
            data["users"][user_id] = {
                "user_id": user_id,
                "name": {"first_name": first, "last_name": last},
                "email": seed.email,
                "address": seed.address.model_dump(),
                "payment_methods": {each: {"id": each, "source": each} for each in ("credit_card", "paypal")},
            }
            data["orders"][order_id] = {
                "order_id": order_id,
                "user_id": user_id,
                "address": seed.address.model_dump(),
                "items": [unit.model_dump(mode="json", exclude={"category"}) for unit in units],
                "status": "delivered"
                if len(arrived) == len(units)
                else "processed"
                if arrived
                else "pending",
                "fulfillments": [parcel] if arrived else [],
                "payment_history": [
                    {
                        "transaction_type": "payment",
                        "payment_method_id": "credit_card",
                        "amount": float(paid + 7),
                    }
                ],
                "shipping": 7,
                "discount": float(sum(unit.price for unit in units) - paid),
                "placed_at": now,
            }
        return order_id

    async def count_codes(self, customer_id):
        return len(self.shop.export_data()["users"][customer_id].get("one_use_codes", ()))

    @contextmanager
    def cut_after(self, writes):
        cut, apply = Cut(writes), self.shop.apply

        async def unanswered(action_id, change):
            receipt = await apply(action_id, change)
            cut.writes_left -= 1
            if cut.happened:
                raise ShopUnavailable
            return receipt

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self.shop, "apply", unanswered)
            yield cut


@pytest.fixture
def bench(tmp_path):
    return BuiltinBench(tmp_path)


class TestBuiltinShop(ShopContract):
    pass
