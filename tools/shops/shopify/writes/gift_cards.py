"""Credit for a returned gift. Shopify takes no key for it, but refuses a second card with the same code."""

import secrets
import string
from decimal import Decimal

from tools.shops.shopify.client import Client
from tools.shops.shopify.drafts import money_input
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.marks import Entry, mark_of
from tools.shops.shopify.records import OrderRecord

CODE_LENGTH = 16


async def issue(client: Client, record: OrderRecord, reference: str, amount: Decimal) -> None:
    """The entry belongs to the return and not to an action, so that a second click finds the same code."""
    key = mark_of(f"gift card for {reference}")

    async def note_down(entry: Entry) -> None:
        await client.mutate("metafields_set", metafields=[entry.as_metafield(key) | {"ownerId": record.id}])

    if (entry := record.entries.get(key)) is None:
        code = "".join(secrets.choice(string.ascii_uppercase) for _ in range(CODE_LENGTH))
        await note_down(entry := Entry(kind="gift card", case=reference, refund=amount, code=code))
    card = {
        "initialAmount": money_input(amount, record.currency),
        "code": entry.code,
        "note": f"For the recipient of a gift, return {reference}",
    }
    try:
        await client.mutate("gift_card_create", input=card)
        entry = entry.model_copy(update={"refund": amount})
    except InputRefused as refusal:
        if "TAKEN" not in refusal.codes:
            raise
    await note_down(entry.model_copy(update={"issued": True}))
