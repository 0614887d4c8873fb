"""Whether a shop writes to customers about a change, where its connector has a say in that."""

from collections.abc import Callable
from dataclasses import dataclass

from tools.model.shop import ShopReader


@dataclass
class CustomerEmails:
    usual: bool  # the connector's own setting
    chosen: Callable[[], bool | None] = lambda: None  # wins over it

    @property
    def are_on(self) -> bool:
        chosen = self.chosen()
        return self.usual if chosen is None else chosen


def customer_emails(shop: ShopReader) -> CustomerEmails | None:
    return getattr(shop, "customer_emails", None)
