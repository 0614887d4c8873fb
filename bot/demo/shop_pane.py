"""The rows of the demo's Shop pane."""

from collections.abc import Iterator, Mapping

from tools.core.loading import variant_labels
from tools.model.orders import Order
from tools.rules.ledger import earlier_refunds
from tools.shops.builtin import BuiltinShop
from tools.values.money import formatted

SHOWN_ORDERS = 1000


async def shop_rows(shop: BuiltinShop) -> list[dict[str, str]]:
    orders = await shop.recent_orders(SHOWN_ORDERS)
    new_goods = await variant_labels(shop, (i for o in orders for case in o.cases for i in case.new_item_ids))
    return [
        {
            "order": order.id,
            "customer": order.customer.name,
            "items": ", ".join(item.label for item in order.items),
            "total": formatted(order.total, order.currency),
            "status": order.status + (", on hold" if order.on_hold else ""),
            "since": "\n".join(_since_the_sale(order, new_goods)),
            "address": str(order.address),
        }
        for order in orders
    ]


def _since_the_sale(order: Order, new_goods: Mapping[str, str]) -> Iterator[str]:
    for case in order.cases:
        goods = ", ".join(order.names(case.item_ids))
        if case.new_item_ids:
            goods += " → " + ", ".join(new_goods.get(each, each) for each in case.new_item_ids)
        yield f"{case.kind.capitalize()} of {goods}: {'to ship' if case.awaits_shipping else case.stage}"
    for refund in earlier_refunds(order):
        state = "" if refund.status == "settled" else f" ({refund.status})"
        yield f"{formatted(refund.amount, order.currency)} refunded{state}"
