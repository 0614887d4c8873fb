from typing import Literal

from tools.model.changes import OrderChange


class CancelReturn(OrderChange, frozen=True):
    """Once it is carried out, the case is no longer among the order's."""

    kind: Literal["cancel_return"] = "cancel_return"
    reference: str
