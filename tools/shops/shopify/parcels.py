"""An order's fulfilments, as parcels."""

from datetime import UTC, datetime, timedelta

from tools.model.orders import Parcel, ParcelStatus, TrackingEvent
from tools.shops.shopify.records import Fulfillment, Shipment
from tools.shops.shopify.units import Units, item_id

_REPORTED: dict[str | None, ParcelStatus] = {
    "CARRIER_PICKED_UP": "in transit",
    "IN_TRANSIT": "in transit",
    "OUT_FOR_DELIVERY": "out for delivery",
    "READY_FOR_PICKUP": "out for delivery",
    "ATTEMPTED_DELIVERY": "delayed",
    "DELAYED": "delayed",
    "FAILURE": "delayed",
    "NOT_DELIVERED": "delayed",
    "DELIVERED": "delivered",
    "PICKED_UP": "delivered",
}


def to_parcel(sent: Fulfillment, units: Units, delivered_after_days: int | None) -> Parcel:
    lines = [
        units.lines[each.line_item] for each in sent.fulfillment_line_items for _ in range(each.quantity)
    ]
    return journey(sent, delivered_after_days).model_copy(update={"item_ids": tuple(map(item_id, lines))})


def journey(sent: Shipment, delivered_after_days: int | None) -> Parcel:
    """The parcel without what is in it."""
    status, delivered_at = _REPORTED.get(sent.display_status, "shipped"), sent.delivered_at
    events = [
        TrackingEvent(at=each.happened_at, description=each.message or in_words(each.status).capitalize())
        for each in reversed(sent.events)
    ]
    if delivered_at:
        status = "delivered"
    elif not sent.requires_shipping:
        status, delivered_at = "delivered", sent.created_at
    elif status == "delivered":
        delivered_at = events[-1].at if events else sent.created_at
    elif status == "shipped" and delivered_after_days is not None:
        due = sent.created_at + timedelta(delivered_after_days)
        if due <= datetime.now(UTC):
            status, delivered_at = "delivered", due
            events.append(TrackingEvent(at=due, description="Counted as delivered: no carrier has reported"))
    return Parcel(
        tracking_numbers=tuple(each.number for each in sent.tracking_info if each.number),
        item_ids=(),
        status=status,
        tracking_url=next((each.url for each in sent.tracking_info if each.url), None),
        carrier=next((each.company for each in sent.tracking_info if each.company), None),
        shipped_at=sent.created_at,
        expected_at=sent.estimated_delivery_at,
        delivered_at=delivered_at,
        events=tuple(events),
    )


def in_words(constant: str) -> str:
    return constant.replace("_", " ").lower()
