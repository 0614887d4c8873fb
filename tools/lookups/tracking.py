"""A parcel's tracking page, whether it has stalled, and tracking numbers as people type them."""

import re
from datetime import datetime
from urllib.parse import quote

from tools.model.orders import Order, Parcel
from tools.model.search import is_same_carrier, quiet_since, tracking_key
from tools.rules.settings import Rules

_PAGES = {
    "UPS": "https://www.ups.com/track?tracknum={}",
    "USPS": "https://tools.usps.com/go/TrackConfirmAction?tLabels={}",
    "FedEx": "https://www.fedex.com/fedextrack/?trknbr={}",
    "DHL": "https://www.dhl.com/global-en/home/tracking.html?tracking-id={}",
    "Royal Mail": "https://www.royalmail.com/track-your-item#/tracking-results/{}",
    "Canada Post": "https://www.canadapost-postescanada.ca/track-reperage/en#/search?searchFor={}",
    "Australia Post": "https://auspost.com.au/mypost/track/details/{}",
}
# Groups that each hold a digit, with the letters that some carriers put before, between or after them.
_GROUP = r"(?:[A-Za-z]{0,6}\d[A-Za-z\d]*|[A-Z]{1,4})"
_NUMBER = re.compile(rf"(?<![\w#@+/=.-]){_GROUP}(?:[ \xa0-]{{1,2}}{_GROUP})*(?![\w@])", re.ASCII)
_FEWEST_DIGITS, _LONGEST = 8, 40


def tracking_url(parcel: Parcel) -> str | None:
    """The shop's own, or else the carrier's if that is a well-known one."""
    if parcel.tracking_url or not parcel.tracking_numbers:
        return parcel.tracking_url
    page = next((url for name, url in _PAGES.items() if is_same_carrier(name, parcel.carrier)), None)
    return page and page.format(quote(tracking_key(parcel.tracking_numbers[0])))


def stalled_days(order: Order, parcel: Parcel, rules: Rules, now: datetime | None) -> int | None:
    """The days without a scan, once they are enough to call it stalled."""
    since = quiet_since(order, parcel)
    days = (now - since).days if now and since else 0
    return days if days >= rules.shipping.stalled_after_days else None


def possible_tracking_numbers(text: str) -> list[str]:
    """As they stand in the text. Capitals at either end may be words, so each comes without them too."""
    found = []
    for match in _NUMBER.finditer(text):
        whole = match[0]
        found += [
            whole,
            re.sub(r"^[A-Z]+\W+", "", whole),
            re.sub(r"^(?:[A-Z]+\W+)+|(?:\W+[A-Z]+)+$", "", whole),
        ]
    return [
        each
        for each in dict.fromkeys(found)
        if sum(map(str.isdigit, each)) >= _FEWEST_DIGITS and len(tracking_key(each)) <= _LONGEST
    ]
