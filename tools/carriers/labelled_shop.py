"""Any shop, with labels: one is bought after a return is opened, and voided after it is called off."""

import asyncio
from dataclasses import replace
from typing import Any

from tools.carriers.karrio import Karrio, LabelTrouble, NoAnswer
from tools.model.changes import Change
from tools.model.orders import Case, Label, Order
from tools.model.shop import Abilities, Receipt, Shop, ShopRefused, ShopUnavailable, TakesLabels
from tools.operations.cancel_return import CancelReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.values.text import _, joined

LOOK_SECONDS = 3  # an order is shown without its label sooner than not at all

# Karrio takes no idempotency key, so two of these calls at once could buy two labels.
_WITH_LABELS = frozenset({"return_items", "exchange_items", "cancel_return"})

_VOIDED = _("Its label is voided.")
_NOT_VOIDED = _("Its label may still be valid: void it in Karrio.")
_NO_LABEL = _("No label was bought. The return stays open.")
_TRY_AGAIN = _("To try again, call it off and open it anew.")


class LabelledShop:
    """Karrio holds the labels, so no connector has to. A shop's receipt is `unfinished` while one is due."""

    def __init__(self, shop: Shop, karrio: Karrio) -> None:
        self._shop, self._karrio = shop, karrio

    def __getattr__(self, name: str) -> Any:
        return getattr(self._shop, name)

    @property
    def abilities(self) -> Abilities:
        own = self._shop.abilities
        return replace(own, labels=True, idempotent_changes=own.idempotent_changes - _WITH_LABELS)

    async def get_order(self, order_id: str) -> Order | None:
        if (order := await self._shop.get_order(order_id)) is None:
            return None
        cases = await asyncio.gather(*(self._with_label(order, case) for case in order.cases))
        return order.model_copy(update={"cases": tuple(cases)})

    async def apply(self, action_id: str, change: Change) -> Receipt:
        receipt = await self._shop.apply(action_id, change)
        if receipt.unfinished:
            return receipt
        if isinstance(change, CancelReturn):
            try:
                await self._karrio.void(change.order_id, change.reference)
                return await self._after_voiding(receipt, change)
            except LabelTrouble as trouble:
                return _adding(receipt, _NOT_VOIDED, trouble.args[0], unfinished=True)
        if isinstance(change, ReturnItems | ExchangeItems) and change.label:
            return await self._buy(receipt, change.order_id)
        return receipt

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        receipt = await self._shop.find_receipt(action_id, change)
        if receipt is None or receipt.unfinished:
            return receipt
        try:
            if isinstance(change, CancelReturn):
                return await self._after_voiding(receipt, change)
            if isinstance(change, ReturnItems | ExchangeItems) and change.label:
                label = await self._karrio.find(change.order_id, receipt.reference)
                if label is None:
                    return _adding(receipt, _NO_LABEL, _TRY_AGAIN, unfinished=True)
                return _adding(receipt, _said(label))
        except LabelTrouble as trouble:
            unknown = _("I could not check its label: look in Karrio.")
            return _adding(receipt, unknown, trouble.args[0], unfinished=True)
        return receipt

    async def _buy(self, receipt: Receipt, order_id: str) -> Receipt:
        try:
            order = await self._shop.get_order(order_id)
        except ShopRefused as refusal:  # the return is open, so this is no refusal of the change
            raise ShopUnavailable(str(refusal)) from None
        if not (order and any(case.reference == receipt.reference and case.is_open for case in order.cases)):
            return _adding(receipt, _("It is no longer open, so I bought no label."), unfinished=True)
        try:
            label = await self._bought(order, receipt.reference)
        except NoAnswer as trouble:
            unknown = _(
                "The return stays open, but I have no label for it. If one was bought, the order shows it."
            )
            return _adding(receipt, unknown, trouble.args[0], _TRY_AGAIN, unfinished=True)
        except LabelTrouble as trouble:
            return _adding(receipt, _NO_LABEL, trouble.args[0], _TRY_AGAIN, unfinished=True)
        if isinstance(self._shop, TakesLabels):
            try:
                await self._shop.attach_label(order_id, receipt.reference, label)
            except (ShopRefused, ShopUnavailable):
                return _adding(receipt, _said(label), _("The shop's own admin may not show it."))
        return _adding(receipt, _said(label))

    async def _bought(self, order: Order, reference: str) -> Label:
        try:
            return await self._karrio.buy(order, reference)
        except LabelTrouble:
            # Only look: a purchase that is still running must not be joined by a second.
            if label := await self._karrio.find(order.id, reference):
                return label
            raise

    async def _after_voiding(self, receipt: Receipt, change: CancelReturn) -> Receipt:
        voided = await self._karrio.was_voided(change.order_id, change.reference)
        if voided is None:
            return receipt
        return _adding(receipt, _VOIDED if voided else _NOT_VOIDED, unfinished=not voided)

    async def _with_label(self, order: Order, case: Case) -> Case:
        if not case.is_open or case.kind not in ("return", "exchange"):
            return case
        try:
            async with asyncio.timeout(LOOK_SECONDS):
                return case.model_copy(update={"label": await self._karrio.find(order.id, case.reference)})
        except (LabelTrouble, TimeoutError):
            return case.model_copy(update={"label_unknown": case.label is None})


def _said(label: Label) -> str:
    return _("Prepaid label {number}: {link}", number=label.tracking_number, link=label.url)


def _adding(receipt: Receipt, *sentences: str, unfinished: bool = False) -> Receipt:
    summary = joined([receipt.summary, *sentences])
    return receipt.model_copy(update={"summary": summary, "unfinished": unfinished})
