"""A made-up shop for the demo: the same every time, with dates counted back from today."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import product
from random import Random
from typing import Any

from tools.rules.ledger import price_after_swap, shares
from tools.values.countries import folded
from tools.values.money import ZERO, rounded, total

Json = dict[str, Any]
_Goods = tuple[str, str, int, dict[str, tuple[str, ...]]]  # name, category, lowest price in cents, options

SUGGESTIONS: tuple[str, ...] = (
    "Check #A1004217 and return the headphones",
    "Where is the parcel for #A1004230?",
    "Cancel #A1004243, she ordered it by mistake",
    "Change the address on #A1004256 to 48 Juniper Lane, Apt 3, Portland, OR 97205",
    "Show me the orders of marta.okafor@example.com",
    "The mug in #A1004269 arrived smashed, send another",
)

_CATALOGUE: tuple[_Goods, ...] = (
    ("Headphones", "electronics", 24900, {"color": ("graphite", "sand"), "fit": ("over-ear", "on-ear")}),
    ("Field Watch", "accessories", 17900, {"strap": ("canvas", "leather"), "dial": ("black", "cream")}),
    ("Stoneware Mug", "kitchen", 1800, {"glaze": ("moss", "slate", "oat")}),
    ("Pour-Over Kettle", "kitchen", 6400, {"finish": ("steel", "matte black")}),
    ("Chef's Knife", "kitchen", 8900, {"blade": ("6 inch", "8 inch")}),
    ("T-Shirt", "clothing", 2800, {"color": ("white", "navy"), "size": ("S", "M", "L")}),
    ("Rain Jacket", "clothing", 13500, {"color": ("ochre", "pine"), "size": ("S", "M", "L")}),
    ("Trail Shoes", "clothing", 11800, {"size": ("8", "9", "10", "11")}),
    ("Daypack", "accessories", 7600, {"color": ("rust", "charcoal"), "volume": ("18 l", "24 l")}),
    ("Reading Lamp", "home", 9200, {"finish": ("brass", "white")}),
    ("Wool Blanket", "home", 14500, {"pattern": ("herringbone", "plain")}),
    ("Travel Speaker", "electronics", 5900, {"color": ("coral", "black")}),
    ("Wireless Mouse", "electronics", 4200, {"hand": ("right", "left")}),
    ("Scented Candle", "home", 2400, {"scent": ("cedar", "fig", "sea salt")}),
)
# Goods that only the unusual orders hold.
_UNUSUAL_GOODS: tuple[_Goods, ...] = (
    ("Linen Apron", "kitchen", 3200, {"color": ("flax", "ink")}),
    ("Bread Course", "digital", 3900, {"format": ("video",)}),
    ("Gift Card", "gift cards", 5000, {"design": ("fern",)}),
)
_DESCRIPTIONS = {
    "Headphones": "Wireless, with noise cancelling, a cable and a hard case.",
    "Field Watch": "A quartz movement in a steel case, water resistant to 100 m.",
    "Stoneware Mug": "Holds 350 ml. Safe in the dishwasher and the microwave.",
    "Pour-Over Kettle": "A gooseneck kettle for gas, electric and induction hobs. Holds 1 l.",
    "Chef's Knife": "Forged steel with a walnut handle. Wash by hand.",
    "T-Shirt": "Organic cotton, cut straight. Runs true to size.",
    "Rain Jacket": "Waterproof, with taped seams and a hood. Runs large.",
    "Trail Shoes": "A grippy sole and a wide toe box. Runs half a size small.",
    "Daypack": "Recycled nylon, with a padded sleeve for a laptop.",
    "Reading Lamp": "Dimmable, with a warm bulb included.",
    "Wool Blanket": "Lambswool, 140 by 200 cm. Dry clean only.",
    "Travel Speaker": "Bluetooth, splash proof, charged by USB-C.",
    "Wireless Mouse": "Quiet buttons. Takes one AA battery.",
    "Scented Candle": "Soy wax in a glass jar.",
    "Linen Apron": "The last of a discontinued line.",
    "Bread Course": "Video lessons on sourdough, to watch online.",
    "Gift Card": "Sent by email.",
}
_TAGS = {"Linen Apron": ["final-sale"], "Stoneware Mug": ["fragile"], "Reading Lamp": ["fragile"]}
_SENT_BY_EMAIL = {"Bread Course": {"ships": False}, "Gift Card": {"ships": False, "gift_card": True}}
# Two customers share a name, as they do in any real shop.
_PEOPLE = (
    ("Marta", "Okafor", "212 Alder Street", "", "Seattle", "WA", "98104", "206"),
    ("Daniel", "Reyes", "77 Foundry Road", "Apt 12", "Austin", "TX", "78702", "512"),
    ("Priya", "Raman", "1450 Larkspur Avenue", "", "Denver", "CO", "80206", "303"),
    ("Tom", "Lindqvist", "9 Harbor View Drive", "", "Duluth", "MN", "55802", "218"),
    ("Grace", "Whitfield", "630 Magnolia Court", "Unit B", "Savannah", "GA", "31401", "912"),
    ("Wen", "Zhao", "88 Orchard Street", "Apt 5F", "New York", "NY", "10002", "212"),
    ("Sam", "Carter", "301 Quarry Lane", "", "Burlington", "VT", "05401", "802"),
    ("Sam", "Carter", "5120 Mesa Verde Way", "", "Tucson", "AZ", "85712", "520"),
    ("Leila", "Haddad", "24 Beacon Terrace", "", "Boston", "MA", "02116", "617"),
    ("Owen", "Gallagher", "918 Prairie Avenue", "Suite 4", "Chicago", "IL", "60616", "312"),
    ("Inés", "Navarro", "2207 Citrus Boulevard", "", "San Diego", "CA", "92104", "619"),
    ("Kofi", "Mensah", "46 Canal Place", "", "Columbus", "OH", "43215", "614"),
    ("Hannah", "Brandt", "703 Timber Trail", "", "Boise", "ID", "83702", "208"),
    ("Yuki", "Morita", "15 Summit Street", "Apt 2", "Providence", "RI", "02906", "401"),
    ("Caleb", "Dunmore", "1862 Levee Road", "", "Memphis", "TN", "38103", "901"),
    ("Rosa", "Bellini", "390 Chestnut Street", "", "Philadelphia", "PA", "19106", "215"),
)
# The unusual orders are theirs.
_UNUSUAL_PEOPLE = (
    ("Noor", "Siddiqui", "57 Heron Street", "", "Madison", "WI", "53703", "608"),
    ("Felix", "Amundsen", "840 Copper Ridge Road", "", "Reno", "NV", "89509", "775"),
    ("Beatriz", "Tavares", "19 Lantern Court", "", "Richmond", "VA", "23220", "804"),
)
_WAITING_PEOPLE = (
    ("Imani", "Brooks", "71 Foxglove Lane", "", "Omaha", "NE", "68104", "402"),
    ("Viktor", "Halloran", "508 Millrace Road", "", "Tulsa", "OK", "74105", "918"),
    ("Amara", "Quinlan", "33 Sycamore Street", "Apt 4", "Wichita", "KS", "67203", "316"),
    ("Jonas", "Petrakis", "1206 Bluestem Drive", "", "Lincoln", "NE", "68506", "531"),
)
_TAX_RATE = Decimal("0.08")
_SHIPPING, _FREE_SHIPPING_FROM = Decimal(7), 100
_CODES = {"WELCOME10": Decimal("0.10"), "SPRING15": Decimal("0.15")}
_SECOND_FREE = "TWOFORONE"
_CARRIERS = ("UPS", "FedEx", "USPS")
_ORDERS = 60
# What became of an order, and its age in days from and to. They are dealt out in turn.
_FATES = (
    ("delivered", 6, 28),
    ("pending", 0, 2),
    ("in transit", 3, 4),
    ("delivered", 40, 90),
    ("return requested", 10, 20),
    ("pending", 0, 2),
    ("delivered", 6, 28),
    ("cancelled", 5, 60),
    ("delayed", 7, 9),
    ("returned", 25, 70),
    ("gift", 6, 20),
    ("exchange requested", 10, 20),
    ("lost", 14, 20),
    ("pending (item modified)", 1, 2),
    ("delivered", 6, 28),
    ("in transit", 3, 4),
)
_TROUBLE = {"delayed": "Delayed by weather at the hub", "lost": "The carrier has declared the parcel lost"}


def sample_shop(today: date) -> Json:
    """In the format that `BuiltinShop.import_data` takes."""
    shop = _SampleShop(today)
    # The orders that SUGGESTIONS speak of come first.
    shop.add_order(0, "delivered", 9, ["Headphones", "Field Watch", "Scented Candle"])
    shop.add_order(1, "in transit", 3, ["Rain Jacket", "Daypack"])
    shop.add_order(2, "pending", 1, ["Pour-Over Kettle", "Stoneware Mug"])
    shop.add_order(3, "pending", 0, ["Trail Shoes"])
    shop.add_order(4, "delivered", 6, ["Stoneware Mug", "T-Shirt", "T-Shirt"], "WELCOME10")
    for index in range(len(shop.orders), _ORDERS):
        fate, youngest, oldest = _FATES[index % len(_FATES)]
        names = [entry[0] for entry in shop.random.sample(_CATALOGUE, shop.random.randint(1, 3))]
        customer = (index + index // len(_PEOPLE)) % len(_PEOPLE)
        code = {2: "WELCOME10", 6: "SPRING15"}.get(index % 7)
        shop.add_order(customer, fate, shop.random.randint(youngest, oldest), names, code)
    _add_unusual_orders(shop)
    _add_stalled_parcels(shop)
    return {"products": shop.products, "users": shop.users, "orders": shop.orders, "returns": shop.returns}


def _add_unusual_orders(shop: "_SampleShop") -> None:
    shop.add(_UNUSUAL_GOODS, _UNUSUAL_PEOPLE)
    noor, felix, beatriz = range(len(_PEOPLE), len(shop.users))
    shop.add_order(noor, "pending", 2, ["Chef's Knife"]).update(on_hold=True, tags=["check-address"])
    shop.add_order(noor, "delivered", 8, ["Scented Candle", "Scented Candle"], _SECOND_FREE)
    shop.add_order(noor, "delivered", 12, ["Linen Apron", "Stoneware Mug"]).update(tags=["vip"])
    shop.add_order(felix, "delivered", 18, ["Travel Speaker"]).update(disputed=True)
    shop.add_order(felix, "in transit", 3, ["Wool Blanket", "Bread Course"])
    shop.add_order(felix, "delivered", 10, ["Daypack", "Gift Card"])

    cash = {"source": "cash_on_delivery", "id": "cash_on_delivery"}
    list(shop.users.values())[beatriz]["payment_methods"][cash["id"]] = cash
    payment = shop.add_order(beatriz, "delivered", 7, ["Wireless Mouse"])["payment_history"][0]
    payment["payment_method_id"] = cash["id"]
    # A goodwill refund that somebody made in the shop itself, and a return whose money is on its way.
    history = shop.add_order(beatriz, "delivered", 14, ["Reading Lamp", "T-Shirt"])["payment_history"]
    history.append(history[0] | {"transaction_type": "refund", "amount": 20.0, "at": shop.moment(8, 14)})
    shop.add_order(beatriz, "returned", 14, ["Rain Jacket"])["payment_history"][-1]["status"] = "sent"


def _add_stalled_parcels(shop: "_SampleShop") -> None:
    """Stuck at one UPS hub. Each cost less than free shipping takes, so there is shipping to refund."""
    first = len(shop.users)
    shop.add((), _WAITING_PEOPLE)
    for index, name in enumerate(("Stoneware Mug", "Scented Candle", "Wireless Mouse", "Travel Speaker")):
        (parcel,) = shop.add_order(first + index, "in transit", 10 + index, [name])["fulfillments"]
        del parcel["tracking_url"], parcel["expected_at"]
        parcel.update(carrier="UPS", tracking_id=[f"1Z999AA101234567{10 + index}"])


def _amount(number: float) -> Decimal:
    return Decimal(str(number))


def _charges(items: Sequence[Json], code: str | None) -> Json:
    """The order's amounts. Each item gets what was paid for it. Gift cards bear no discount and no tax."""
    goods = [item for item in items if not item.get("gift_card")]
    prices = [_amount(item["price"]) for item in goods]
    if code == _SECOND_FREE:
        discount, weights = prices[-1], [*prices[:-1], ZERO]
    else:
        discount, weights = rounded(total(prices) * _CODES.get(code or "", ZERO), "USD"), prices
    net = total(prices) - discount
    tax = rounded(net * _TAX_RATE, "USD")
    for item, paid in zip(goods, shares(net + tax, weights, "USD"), strict=True):
        item["paid"] = float(paid)
    shipping = _SHIPPING if net < _FREE_SHIPPING_FROM else ZERO
    charges = {"discount": float(discount), "tax": float(tax), "shipping": float(shipping)}
    return charges | ({"discount_codes": [code]} if code else {})


class _SampleShop:
    def __init__(self, today: date) -> None:
        self.today = today
        self.random = Random(7)
        self.products: Json = {}
        self.users: Json = {}
        self.orders: Json = {}
        self.returns: Json = {}
        self.add(_CATALOGUE, _PEOPLE)

    def add(self, goods: Sequence[_Goods], people: Sequence[tuple[str, ...]]) -> None:
        for entry in goods:
            listed = self._product(len(self.products), entry)
            self.products[listed["product_id"]] = listed
        for person in people:
            user = self._user(len(self.users), person)
            self.users[user["user_id"]] = user

    def add_order(
        self, customer: int, fate: str, age: int, names: Sequence[str], code: str | None = None
    ) -> Json:
        user = list(self.users.values())[customer]
        chosen = {name: self._item(name) for name in names}
        items = [dict(chosen[name]) for name in names]
        charges = _charges(items, code)
        paid = {
            "amount": round(sum(item.get("paid", item["price"]) for item in items) + charges["shipping"], 2),
            "payment_method_id": next(iter(user["payment_methods"])),
        }
        order: Json = {
            "order_id": f"#A{1004217 + 13 * len(self.orders)}",
            "user_id": user["user_id"],
            "address": dict(user["address"]),
            "items": items,
            **charges,
            "status": fate,
            "fulfillments": [],
            "payment_history": [{"transaction_type": "payment", **paid, "at": self.moment(age, 0)}],
            "placed_at": self.moment(age, 0),
        }
        if fate == "cancelled":
            order["cancel_reason"] = "no longer needed"
            order["payment_history"].append(
                {"transaction_type": "refund", **paid, "at": self.moment(age, 15)}
            )
        elif not fate.startswith("pending"):
            self._ship(order, fate, age)
        if fate == "gift":
            order.update(gift=True, note="Gift wrap, please, and no prices on the packing slip.")
        if fate in ("return requested", "exchange requested", "returned"):
            self._send_back(order, fate, age - 7)
        self.orders[order["order_id"]] = order
        user["orders"].append(order["order_id"])
        return order

    def moment(self, days_ago: int, hour: int) -> str:
        return datetime.combine(self.today - timedelta(days_ago), time(hour, 10), UTC).isoformat()

    def _product(self, index: int, goods: _Goods) -> Json:
        name, category, cents, options = goods
        variants = [
            {
                "item_id": str(610000 + 100 * index + number),
                "options": dict(zip(options, values, strict=True)),
                "available": number != 3,
                "stock": None if name in _SENT_BY_EMAIL else 0 if number == 3 else 12 + 5 * number + index,
                "price": (cents + (0 if category == "clothing" else 250 * number)) / 100,
            }
            for number, values in enumerate(product(*options.values()))
        ]
        by_id = {variant["item_id"]: variant for variant in variants}
        return {
            "name": name,
            "product_id": str(520000 + index),
            "category": category,
            "description": _DESCRIPTIONS[name],
            "tags": _TAGS.get(name, []),
            "variants": by_id,
        }

    def _user(self, index: int, person: tuple[str, ...]) -> Json:
        first, last, street, unit, city, state, postcode, area_code = person
        namesakes = sum(other[:2] == (first, last) for other in _PEOPLE[:index])
        card = {"brand": ("visa", "mastercard")[index % 2], "last_four": str(self.random.randint(1000, 9999))}
        methods: list[Json] = [{"source": "credit_card", "id": f"credit_card_{3100 + index}", **card}]
        if index % 3 == 1:
            methods.insert(0, {"source": "paypal", "id": f"paypal_{4100 + index}"})
        if index % 2 == 0:
            methods.append(
                {"source": "gift_card", "id": f"gift_card_{5100 + index}", "balance": 25.0 + 5 * index}
            )
        address = {"address1": street, "address2": unit, "city": city, "state": state, "zip": postcode}
        return {
            "user_id": f"cus_{7001 + index}",
            "name": {"first_name": first, "last_name": last},
            "address": address | {"country": "USA"},
            "email": f"{folded(first)}.{folded(last)}{namesakes + 1 if namesakes else ''}@example.com",
            "phone": f"+1 {area_code} 555 01{10 + index}",
            "payment_methods": {method["id"]: method for method in methods},
            "orders": [],
        }

    def _item(self, name: str, other_than: str = "") -> Json:
        found = next(each for each in self.products.values() if each["name"] == name)
        variants = [
            each for each in found["variants"].values() if each["available"] and each["item_id"] != other_than
        ]
        variant = self.random.choice(variants)
        fields = {
            "item_id": variant["item_id"],
            "price": variant["price"],
            "options": dict(variant["options"]),
        }
        return {"name": name, "product_id": found["product_id"], **fields, **_SENT_BY_EMAIL.get(name, {})}

    def _ship(self, order: Json, fate: str, age: int) -> None:
        events = [(age - 1, "Picked up from the warehouse"), (age - 2, "Arrived at the regional hub")]
        number = f"94{self.random.randrange(10**10):010}"
        parcel: Json = {
            "tracking_id": [number],
            "tracking_url": f"https://tracking.example.com/{number}",
            "item_ids": [item["item_id"] for item in order["items"] if item.get("ships", True)],
            "carrier": self.random.choice(_CARRIERS),
            "shipped_at": self.moment(age - 1, 16),
        }
        if fate in ("in transit", *_TROUBLE):
            order["status"], parcel["status"] = "processed", fate
            if fate in _TROUBLE:
                events.append((age - 5, _TROUBLE[fate]))
            if fate != "lost":
                parcel["expected_at"] = self.moment(-2, 16)
        else:
            events.append((age - 4, "Delivered to the front door"))
            order["status"] = parcel["status"] = "delivered"
            order["delivered_at"] = parcel["delivered_at"] = self.moment(age - 4, 16)
        parcel["events"] = [
            {"at": self.moment(days_ago, 16), "description": text} for days_ago, text in events
        ]
        order["fulfillments"].append(parcel)

    def _send_back(self, order: Json, fate: str, age: int) -> None:
        item, method_id = order["items"][0], order["payment_history"][0]["payment_method_id"]
        case: Json = {
            "stage": "in transit",
            "item_ids": [item["item_id"]],
            "opened_at": self.moment(age, 11),
        }
        order["status"] = fate
        if fate == "exchange requested":
            new = self._item(item["name"], other_than=item["item_id"])
            paid, old_list, new_list = map(_amount, (item["paid"], item["price"], new["price"]))
            new["paid"] = float(price_after_swap(paid, old_list, new_list, "USD"))
            difference = round(new["paid"] - item["paid"], 2)
            transfer = {"payment_method_id": method_id, "amount": abs(difference)}
            case |= {"reference": f"EXC-{order['order_id'][1:]}-1", "kind": "exchange", "new_items": [new]}
            case |= {"charge": transfer} if difference > 0 else {"refunds": [transfer]} if difference else {}
        else:
            refund = {"payment_method_id": method_id, "amount": item["paid"]}
            case |= {"reference": f"RET-{order['order_id'][1:]}-1", "kind": "return", "refunds": [refund]}
            case["reason"] = "Not as expected"
        if fate == "returned":
            case |= {"stage": "completed", "completed_at": self.moment(age - 6, 14)}
            order["payment_history"].append(
                {"transaction_type": "refund", **refund, "at": case["completed_at"]}
            )
            order["status"] = "returned" if len(order["items"]) == 1 else "delivered"
        self.returns[order["order_id"]] = [case]
