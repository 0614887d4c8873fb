"""Fills Medusa as a merchant and its customers would: through the admin API and the shop's check-out."""

import secrets
from decimal import Decimal

import httpx

CARD, MANUAL, NO_REFUNDS = "pp_card_test", "pp_system_default", "pp_stubborn_test"
TAX_PERCENT, POSTAGE, STOCK = 8, 7, 500
COUNTRIES = {"usd": "us", "jpy": "jp"}


class Merchant:
    def __init__(self, url, key):
        self.url, self.key = url, key
        self._http = httpx.Client(
            base_url=url, timeout=120, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
        )

    def close(self):
        self._http.close()

    def get(self, path, **query):
        return _json(self._http.get(f"/admin/{path}", params=query, auth=(self.key, "")))

    def post(self, path, **body):
        return _json(self._http.post(f"/admin/{path}", json=body, auth=(self.key, "")))

    def _as_customer(self, path, **body):
        headers = {"x-publishable-api-key": self._storefront_key}
        return _json(self._http.post(f"/store/{path}", json=body, headers=headers))

    def open_store(self):
        """Dollars with tax on top, and yen with tax included."""
        post, (store,) = self.post, self.get("stores")["stores"]
        channel = store["default_sales_channel_id"]
        currencies = [{"currency_code": code, "is_default": code == "usd"} for code in COUNTRIES]
        post(f"stores/{store['id']}", supported_currencies=currencies)
        key = post("api-keys", title="Storefront", type="publishable")["api_key"]
        post(f"api-keys/{key['id']}/sales-channels", add=[channel])
        for currency, country in COUNTRIES.items():
            post(
                "regions",
                name=currency,
                currency_code=currency,
                countries=[country],
                payment_providers=[CARD, MANUAL, NO_REFUNDS],
            )
            rate = {"rate": TAX_PERCENT, "code": "tax", "name": "Tax"}
            post("tax-regions", country_code=country, provider_id="tp_system", default_tax_rate=rate)
        (yen,) = self.get("price-preferences", attribute="currency_code", value="jpy")["price_preferences"]
        post(f"price-preferences/{yen['id']}", is_tax_inclusive=True)
        self._open_warehouse(channel)

    def _open_warehouse(self, channel):
        post = self.post
        warehouse = f"stock-locations/{post('stock-locations', name='Warehouse')['stock_location']['id']}"
        post(f"{warehouse}/sales-channels", add=[channel])
        post(f"{warehouse}/fulfillment-providers", add=["manual_manual"])
        post(f"{warehouse}/fulfillment-sets", name=secrets.token_hex(4), type="shipping")
        (deliveries,) = self.get(warehouse, fields="*fulfillment_sets")["stock_location"]["fulfillment_sets"]
        zones = [{"type": "country", "country_code": country} for country in COUNTRIES.values()]
        made = post(f"fulfillment-sets/{deliveries['id']}/service-zones", name="Everywhere", geo_zones=zones)
        profile = post("shipping-profiles", name="Parcels", type="default")["shipping_profile"]["id"]
        post(
            "shipping-options",
            name="Standard",
            service_zone_id=made["fulfillment_set"]["service_zones"][0]["id"],
            shipping_profile_id=profile,
            provider_id="manual_manual",
            price_type="flat",
            type={"label": "Standard", "code": "standard"},
            prices=[{"currency_code": code, "amount": POSTAGE} for code in COUNTRIES],
        )

    def look_around(self):
        """Reads the ids of what `open_store` made, perhaps in another process."""
        get = self.get
        self._channel = get("stores")["stores"][0]["default_sales_channel_id"]
        self._storefront_key = get("api-keys", type="publishable", title="Storefront")["api_keys"][0]["token"]
        self._regions = {each["currency_code"]: each["id"] for each in get("regions")["regions"]}
        self.location = get("stock-locations")["stock_locations"][0]["id"]
        (option,) = get("shipping-options")["shipping_options"]
        self._postage, self._profile = option["id"], option["shipping_profile_id"]

    def add_product(self, name, prices, stock=STOCK, ships=True, **more):
        variants = [
            {
                "title": size,
                "options": {"Size": size},
                "manage_inventory": ships,
                "prices": [{"currency_code": code, "amount": float(price)} for code in COUNTRIES],
            }
            for size, price in prices.items()
        ]
        product = self.post(
            "products?fields=*variants.inventory_items",
            title=name,
            status="published",
            options=[{"title": "Size", "values": list(prices)}],
            variants=variants,
            sales_channels=[{"id": self._channel}],
            **({"shipping_profile_id": self._profile} if ships else {}),
            **more,
        )["product"]
        levels = [
            {
                "inventory_item_id": each["inventory_item_id"],
                "location_id": self.location,
                "stocked_quantity": stock,
            }
            for variant in product["variants"]
            for each in variant["inventory_items"]
        ]
        if levels:
            self.post("inventory-items/location-levels/batch", create=levels)
        return product["id"]

    def reprice(self, product, amount):
        prices = [{"currency_code": code, "amount": amount} for code in COUNTRIES]
        for variant in product.variants:
            self.post(f"products/{product.id}/variants/{variant.item_id}?fields=id", prices=prices)

    def sell(
        self,
        seed,
        *,
        provider=CARD,
        capture=True,
        name=None,
        code=None,
        arrives=True,
        tracking="1Z999AA10123456784",
    ):
        """Returns Medusa's own record of the order."""
        currency, (first, last) = (seed.currency or "usd").lower(), seed.name.split()
        address = {
            "first_name": first,
            "last_name": last,
            "address_1": seed.address.address1,
            "address_2": seed.address.address2,
            "city": seed.address.city,
            "province": seed.address.state,
            "postal_code": seed.address.zip,
            "country_code": COUNTRIES[currency],
        }
        if not seed.guest and not self.get("customers", email=seed.email)["count"]:
            self.post("customers", email=seed.email, first_name=first, last_name=last)
        cart = self._as_customer(
            "carts?fields=id",
            region_id=self._regions[currency],
            email=seed.email,
            shipping_address=address,
            items=[{"variant_id": line.item_id, "quantity": line.quantity} for line in seed.lines],
            promo_codes=[self._promotion(seed.percent_off)] if seed.percent_off else [code] if code else [],
            metadata={"name": name} if name else {},
        )["cart"]["id"]
        self._as_customer(f"carts/{cart}/shipping-methods?fields=id", option_id=self._postage)
        due = self._as_customer("payment-collections", cart_id=cart)["payment_collection"]["id"]
        self._as_customer(f"payment-collections/{due}/payment-sessions", provider_id=provider)
        order = self.order(self._as_customer(f"carts/{cart}/complete?fields=id")["order"]["id"])
        if capture:
            self.post(f"payments/{order['payment_collections'][0]['payments'][0]['id']}/capture")
        lines = {line["variant_id"]: line["id"] for line in order["items"]}
        if arrived := [
            {"id": lines[each.item_id], "quantity": each.delivered} for each in seed.lines if each.delivered
        ]:
            parcel = self.pack(order, arrived)
            label = {"tracking_number": tracking, "tracking_url": self.url, "label_url": self.url}
            self.post(f"{parcel}/shipments?fields=id", items=arrived, labels=[label])
            if arrives:
                self.post(f"{parcel}/mark-as-delivered?fields=id")
        return order

    def discount_at_checkout(self, code, email, variant_id):
        """What the code takes off a new cart, with tax."""
        cart = self._as_customer(
            "carts?fields=id",
            region_id=self._regions["usd"],
            email=email,
            items=[{"variant_id": variant_id, "quantity": 1}],
        )["cart"]["id"]
        headers = {"x-publishable-api-key": self._storefront_key}
        answer = self._http.post(
            f"/store/carts/{cart}/promotions", json={"promo_codes": [code]}, headers=headers
        )
        return 0 if answer.status_code == 400 else round(_json(answer)["cart"]["discount_total"], 2)

    def pack(self, order, items):
        path = f"orders/{order['id']}/fulfillments"
        packed = self.post(f"{path}?fields=fulfillments.id", items=items, location_id=self.location)
        return f"{path}/{max(each['id'] for each in packed['order']['fulfillments'])}"

    def order(self, order_id):
        return self.get(f"orders/{order_id}")["order"]

    def balance(self, order):
        """What Medusa says that the customer owes, to the cent. Below zero, it is owed to them."""
        return round(Decimal(str(self.order(order["id"])["summary"]["pending_difference"])), 2)

    def refunds(self, order):
        collections = self.order(order["id"])["payment_collections"]
        return [
            refund["amount"]
            for each in collections
            for paid in each["payments"]
            for refund in paid["refunds"]
        ]

    def _promotion(self, percent):
        method = {"type": "percentage", "target_type": "items", "allocation": "across", "value": percent}
        code = secrets.token_hex(6)
        self.post("promotions", code=code, type="standard", status="active", application_method=method)
        return code


class MedusaBench:
    def __init__(self, merchant, shop, transport):
        self.merchant, self.shop, self.cut_after = merchant, shop, transport.cut_after

    async def add_product(self, name, prices):
        return self.merchant.add_product(name, prices)

    async def count_codes(self, customer_id):
        email = self.merchant.get(f"customers/{customer_id}", fields="email")["customer"]["email"]
        codes = self.merchant.get("promotions", q="CARE", fields="rules.values.value", limit=1000)[
            "promotions"
        ]
        return sum(
            each["value"] == email for code in codes for rule in code["rules"] for each in rule["values"]
        )

    async def add_order(self, seed):
        return str(self.merchant.sell(seed)["display_id"])


def _json(response):
    assert response.is_success, f"{response.request.url.path}: {response.text}"
    return response.json()
