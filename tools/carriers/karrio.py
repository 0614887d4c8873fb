"""Karrio's REST API. It has no idempotency key, so a shipment is found by its order and reference."""

import hashlib
import hmac
from decimal import Decimal
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from tools.carriers.settings import KarrioSettings
from tools.http.client import open_client
from tools.model.orders import Label, Order
from tools.values.countries import country_code
from tools.values.postal import Address
from tools.values.text import _

LINK_PATH = "/labels/{shipment}/{signature}.pdf"
REQUEST_SECONDS = 12
T = TypeVar("T", bound=BaseModel)
_SHIPMENTS = "v1/shipments"


class LabelTrouble(Exception):
    """The text is a sentence for staff. It never quotes Karrio, whose errors can repeat an address."""


class NoAnswer(LabelTrouble):
    """What was asked may still have happened."""


class _Rate(BaseModel):
    id: str
    service: str | None = None
    total_charge: Decimal


class _Shipment(BaseModel):
    id: str
    status: str
    order_id: str | None = None
    reference: str | None = None
    tracking_number: str | None = None
    carrier_id: str | None = None
    rates: list[_Rate] = []

    @property
    def is_bought(self) -> bool:
        return self.status not in ("draft", "cancelled")


class _Page(BaseModel):
    results: list[_Shipment]


class _Connections(BaseModel):
    results: list[dict[str, Any]]


class Karrio:
    def __init__(self, settings: KarrioSettings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._settings, self._key = settings, settings.api_key.get_secret_value()
        headers = {"Authorization": f"Token {self._key}"}
        self._http = open_client(
            transport, base_url=str(settings.url), headers=headers, timeout=REQUEST_SECONDS
        )

    async def check(self) -> str:
        """Buys nothing. Returns a line that describes it."""
        connections = await self._ask(_Connections, "GET", "v1/connections")
        if not (carriers := [each["carrier_id"] for each in connections.results if each.get("active")]):
            raise LabelTrouble("Karrio has no active carrier: add a connection in its dashboard.")
        return f"Karrio, with {', '.join(carriers)}."

    async def find(self, order_id: str, reference: str) -> Label | None:
        bought = [each for each in await self._shipments(order_id, reference) if each.is_bought]
        return self._label(bought[0]) if bought else None

    async def buy(self, order: Order, reference: str) -> Label:
        """Called again, it gives the same label."""
        known = await self._shipments(order.id, reference)
        if bought := [each for each in known if each.is_bought]:
            return self._label(bought[0])
        # Karrio refuses to buy a draft twice, so one that an earlier try left is taken up.
        drafts = [each for each in known if each.status == "draft"]
        draft = drafts[0] if drafts else await self._draft(order, reference)
        if not (rates := [each for each in draft.rates if self._settings.service in (None, each.service)]):
            raise LabelTrouble(_("Karrio has no rate for this parcel."))
        choice = {"selected_rate_id": min(rates, key=lambda each: each.total_charge).id, "label_type": "PDF"}
        return self._label(
            await self._ask(_Shipment, "POST", f"{_SHIPMENTS}/{draft.id}/purchase", json=choice)
        )

    async def void(self, order_id: str, reference: str) -> None:
        for each in await self._shipments(order_id, reference):
            if each.status != "cancelled":
                await self._ask(_Shipment, "POST", f"{_SHIPMENTS}/{each.id}/cancel")

    async def was_voided(self, order_id: str, reference: str) -> bool | None:
        """None if the return never had a label."""
        labels = [each for each in await self._shipments(order_id, reference) if each.tracking_number]
        return not any(each.is_bought for each in labels) if labels else None

    async def document(self, shipment_id: str, signature: str) -> bytes | None:
        """The file behind a link of ours, until its label is used or voided."""
        if not hmac.compare_digest(signature.encode(), self._signature(shipment_id).encode()):
            return None
        if (await self._ask(_Shipment, "GET", f"{_SHIPMENTS}/{shipment_id}")).status != "created":
            return None
        return (await self._send("GET", f"{_SHIPMENTS}/{shipment_id}/label.pdf")).content

    async def close(self) -> None:
        await self._http.aclose()

    def _label(self, shipment: _Shipment) -> Label:
        """Karrio's own links need its API key, or last an hour at most."""
        path = LINK_PATH.format(shipment=shipment.id, signature=self._signature(shipment.id))
        return Label(
            carrier=shipment.carrier_id or "",
            tracking_number=shipment.tracking_number or "",
            url=str(self._settings.link_url).rstrip("/").removesuffix("/labels") + path,
        )

    def _signature(self, shipment_id: str) -> str:
        return hmac.new(self._key.encode(), f"label {shipment_id}".encode(), hashlib.sha256).hexdigest()[:32]

    async def _shipments(self, order_id: str, reference: str) -> list[_Shipment]:
        """Oldest first. Karrio's filters match any part of a value."""
        query = {"order_id": order_id, "reference": reference, "limit": 100}
        found = (await self._ask(_Page, "GET", _SHIPMENTS, params=query)).results
        return [each for each in reversed(found) if (each.order_id, each.reference) == (order_id, reference)]

    async def _draft(self, order: Order, reference: str) -> _Shipment:
        """Not as `is_return`, which some carriers refuse: the customer is simply the sender."""
        own = self._settings
        request = {
            "shipper": _party(order.customer.name, order.address, order.customer.phone or own.return_phone),
            "recipient": _party(own.return_name, own.return_address, own.return_phone),
            "parcels": [{"weight": float(own.parcel_kg), "weight_unit": "KG"}],
            "label_type": "PDF",
            "order_id": order.id,
            "reference": reference,
        }
        return await self._ask(_Shipment, "POST", _SHIPMENTS, json=request)

    async def _ask(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        response = await self._send(method, path, **options)
        try:
            return shape.model_validate_json(response.content)
        except ValueError:
            raise NoAnswer(_("Karrio's answer could not be read: check KARRIO_URL.")) from None

    async def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, path, **options)
        except httpx.HTTPError:
            raise NoAnswer(_("Karrio did not answer.")) from None
        if response.is_success:
            return response
        if response.status_code in (401, 403):
            raise LabelTrouble(_("Karrio refused the key: check KARRIO_API_KEY."))
        if response.status_code == 404 or response.is_redirect:
            raise LabelTrouble(_("Karrio's API is not at that address: check KARRIO_URL."))
        trouble = NoAnswer if response.is_server_error else LabelTrouble
        raise trouble(
            _("Karrio answered with error {status}; its API log says why.", status=response.status_code)
        )


def _party(name: str, address: Address, phone: str | None) -> dict[str, str]:
    party = {
        "person_name": name[:50],
        "address_line1": address.address1,
        "address_line2": address.address2,
        "city": address.city,
        "state_code": address.state,
        "postal_code": address.zip,
        "country_code": country_code(address.country) or address.country,
        "phone_number": phone,
    }
    return {field: value for field, value in party.items() if value}
