"""A label that was bought elsewhere, shown on Shopify's return."""

from tools.model.orders import Label
from tools.model.shop import ShopRefused
from tools.shops import sentences
from tools.shops.shopify.client import Client
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.orders import Loaded


async def attach(client: Client, loaded: Loaded, reference: str, label: Label) -> None:
    if (found := loaded.record.live_return(reference)) is None:
        raise ShopRefused(sentences.NO_OPEN_RETURN.filled(order=loaded.order.id, reference=reference))
    answer = await client.query("return_deliveries", id=found.id)
    for part in answer["return"]["reverseFulfillmentOrders"]["nodes"]:
        sent = [(each["deliverable"] or {}).get("tracking") for each in part["reverseDeliveries"]["nodes"]]
        if {"number": label.tracking_number} in sent:
            continue
        delivery = {"id": part["id"], "number": label.tracking_number}
        try:
            await client.mutate("return_label", label={"fileUrl": label.url}, **delivery)
        except InputRefused:  # Shopify may not be able to reach the file
            await client.mutate("return_label", **delivery)
