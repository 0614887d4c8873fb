"""A Shopify store behind Shopify's two endpoints, and what a merchant would do in its admin."""

import secrets
from decimal import Decimal

from aiohttp import web

from tests.tools.shops.shopify.standin import records
from tests.tools.shops.shopify.standin.cost import Bucket
from tests.tools.shops.shopify.standin.execution import Request, UserError
from tests.tools.shops.shopify.standin.mutations import Mutations, mailing_address
from tests.tools.shops.shopify.standin.queries import Queries
from tests.tools.shops.shopify.standin.schema import VERSION

CLIENT_ID, CLIENT_SECRET = "the-apps-client-id", "the-apps-client-secret"
SCOPES = (
    "write_orders",
    "write_returns",
    "write_order_edits",
    "write_customers",
    "read_products",
    "read_locations",
    "write_discounts",
    "write_gift_cards",
    "write_merchant_managed_fulfillment_orders",
    "write_third_party_fulfillment_orders",
)
HOME = {
    "address1": "17 Larkspur Lane",
    "address2": "Apt 4",
    "city": "Madison",
    "provinceCode": "WI",
    "zip": "53703",
    "countryCode": "US",
}


class Store:
    def __init__(self):
        self.orders, self.customers, self.products, self.edits, self.jobs = [], [], [], [], []
        self.reasons = [
            {
                "id": f"gid://shopify/ReturnReasonDefinition/{n}",
                "handle": handle,
                "name": name,
                "deleted": False,
            }
            for n, (handle, name) in enumerate([("other-reason", "Other"), ("too-small", "Too small")], 1)
        ]
        self.prefix, self.suffix = "#", ""
        self.scopes, self.scopes_in_use, self.tokens, self.may_see_customers = set(SCOPES), set(), {}, True
        self.grant_error = None
        self.bucket, self.throttled = Bucket(40_000, 2000), 0
        self.refund_status = "SUCCESS"  # of new refunds. Shopify Payments has them PENDING at first
        self.plan, self.time_zone = "Grow", "UTC"
        self.accounts = "NEW_CUSTOMER_ACCOUNTS"  # with "CLASSIC" ones there is no store credit
        self.discounts, self.gift_cards, self.mails = [], [], []
        self.tax_rates = {}  # by state, for an order whose address changes
        self.cancels_fulfilled = False  # whether an order can be cancelled once a line is fulfilled
        self.holds_jobs = False
        self.refusals = {}  # by mutation, for its next call
        self.hangs_up_after = None  # a mutation whose next call is carried out and never answered
        self.mishaps = []  # responses given in place of the next ones
        self.keys, self.done, self.faults = {}, [], []
        self.queries = Queries(self)
        self.mutations = Mutations(self)

    def app(self):
        app = web.Application()
        app.router.add_post("/admin/oauth/access_token", self._grant)
        app.router.add_post(f"/admin/api/{VERSION}/graphql.json", self._graphql)
        return app

    def calls(self, mutation):
        """The arguments of each call of the mutation that was carried out."""
        return [arguments for name, arguments in self.done if name == mutation]

    def issue_token(self):
        self.tokens[token := f"shpat_{secrets.token_hex(16)}"] = set(self.scopes)
        return token

    def add_product(self, title, prices, **fields):
        self.products.append(product := records.Product(title=title, **fields))
        product.variants = [
            records.ProductVariant(product=product, title=size, price=Decimal(price))
            for size, price in prices.items()
        ]
        return product

    def add_customer(self, name, email, **fields):
        self.customers.append(customer := records.Customer(display_name=name, email=email, **fields))
        return customer

    def add_order(
        self,
        quantities,
        *,
        email="ingrid@example.com",
        buyer="Ingrid Okafor",
        guest=False,
        amount_off=0,
        line_percents=(),
        duties=(),
        manual=False,
        **fields,
    ):
        """Paid in full, by card or else `manual`ly. `quantities` has pairs of a variant and a number.

        `line_percents` (off) and `duties` are in step with them. `amount_off` and `percent_off` are codes
        for the whole order. Also: `tax_rate`, `taxes_included`, `shipping`, `shipping_taxed` and `tags`.
        """
        first, last = buyer.split()
        place = HOME | {"firstName": first, "lastName": last, "phone": "+16085550142"}
        order = self.new_order(email=email, shipping_address=mailing_address(place), **fields)
        if not guest:
            known = next((each for each in self.customers if each.email == email), None)
            order.customer = known or self.add_customer(buyer, email, default_address=mailing_address(place))
        order.line_items = lines = [records.LineItem(order, variant, n) for variant, n in quantities]
        for line, percent in zip(lines, line_percents, strict=False):
            if percent:
                line.take_off(percent, records.AutomaticDiscountApplication())
        for line, amount in zip(lines, duties, strict=False):
            line.duties = [records.Duty(order=order, line=line, amount=Decimal(amount))] if amount else []
        self._redeem(order, Decimal(amount_off))
        cash = {"gateway": "Cash on Delivery (COD)", "formatted_gateway": "Cash on Delivery (COD)"}
        card = {"payment_details": records.CardPaymentDetails()}
        self.pay(order, order.current_total, manual_payment_gateway=manual, **cash if manual else card)
        self.assign(order)
        self.orders.append(order)
        return order

    def new_order(self, **fields):
        number = 1001 + len(self.orders)
        usual = {"name": f"{self.prefix}{number}{self.suffix}", "currency": "USD"}
        return records.Order(number=number, **usual | fields)

    def _redeem(self, order, amount_off):
        order.discount_codes = ["WELCOME"] if amount_off or order.percent_off else []
        left = sum(line.price * line.quantity - line.discount for line in order.line_items)
        amount_off = min(amount_off, left)
        for line in order.line_items:
            if amount_off and (weight := line.price * line.quantity - line.discount):
                share = records.coins(amount_off * weight / left, order.currency)
                line.allocate(share, records.DiscountCodeApplication())
                amount_off, left = amount_off - share, left - weight
            if order.percent_off:
                line.take_off(order.percent_off, records.DiscountCodeApplication())

    def refund_outside(self, order, amount=None, lines=(), shipping=0):
        """As in the admin: an amount alone, or pairs of a line and a number, by default at their worth.

        Raises UserError where Shopify would refuse.
        """
        if amount is None:
            worth = sum(line.worth(n) for line, n in lines) + order.shipping_worth(Decimal(shipping))
            amount = min(worth, order.received)
        amount, rows = Decimal(amount), []
        if amount > order.received:
            raise UserError(f"Refund amount ${amount:.2f} is greater than net payment received")
        for paid in order.transactions:
            if share := min(paid.left, amount):
                rows.append({"parentId": paid.id, "amount": share, "kind": "REFUND", "gateway": paid.gateway})
                amount -= share
        given = [
            {
                "lineItemId": line.id,
                "quantity": n,
                "restockType": "CANCEL" if n <= line.unfulfilled_quantity else "NO_RESTOCK",
                "locationId": records.Fulfillment.location["id"],
            }
            for line, n in lines
        ]
        refund = {"orderId": order.id, "currency": order.currency, "shipping": {"amount": shipping}}
        return self.mutations.refund_create(refund | {"refundLineItems": given, "transactions": rows})[
            "refund"
        ]

    def process_outside(self, found):
        """As another app may: the goods are booked in, nothing is paid, and the return stays open."""
        returned, exchanged = (
            [{"id": each.id, "quantity": each.unprocessed_quantity} for each in lines]
            for lines in (found.return_line_items, found.exchanged)
        )
        self.mutations.return_process(
            {"returnId": found.id, "returnLineItems": returned, "exchangeLineItems": exchanged}
        )

    def settle(self, order, status="SUCCESS"):
        """The payment provider's last word on the refunds that are on their way."""
        for each in order.transactions:
            if each.kind == "REFUND" and each.status in ("PENDING", "UNKNOWN", "AWAITING_RESPONSE"):
                each.status = status

    def dispute(self, order, status="NEEDS_RESPONSE"):
        order.disputes = [*order.disputes, {"status": status}]

    def assign(self, order, **fields):
        """A part of the order goes to a warehouse, as a fulfilment order."""
        order.work = [*order.work, records.FulfillmentOrder(lines=order.line_items, **fields)]

    def hold(self, order, **fields):
        """As staff or another app would."""
        work = order.work[0]
        work.status, work.fulfillment_holds = (
            "ON_HOLD",
            [*work.fulfillment_holds, records.FulfillmentHold(**fields)],
        )

    def pay(self, order, amount, kind="SALE", **fields):
        order.transactions.append(records.OrderTransaction(order=order, kind=kind, amount=amount, **fields))

    def ship(self, order, quantities=None, display_status="DELIVERED", **fields):
        """All that is left, or pairs of a line and a number. An order with nothing left is archived."""
        quantities = quantities or [(line, line.unfulfilled_quantity) for line in order.line_items]
        sent = [records.FulfillmentLineItem(line_item=line, quantity=n) for line, n in quantities if n]
        for each in sent:
            each.line_item.unfulfilled_quantity -= each.quantity
        is_reported = display_status not in ("FULFILLED", "CANCELED")
        number = f"1Z999AA1012345{order.number}"
        fields = {"requires_shipping": any(each.line_item.requires_shipping for each in sent)} | fields
        parcel = records.Fulfillment(
            display_status=display_status,
            delivered_at=records.now() if display_status == "DELIVERED" else None,
            tracking_info=[{"company": "UPS", "number": number, "url": f"https://ups.example/{number}"}],
            history=[{"happened_at": records.now(), "status": display_status, "message": None}] * is_reported,
            fulfillment_line_items=sent,
            **fields,
        )
        order.fulfillments.append(parcel)
        order.closed = order.display_fulfillment_status == "FULFILLED"
        return parcel

    async def _grant(self, request):
        form = dict(await request.post())
        pair = {"grant_type": "client_credentials", "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}
        if error := self.grant_error or (form != pair and "invalid_request"):
            return web.Response(
                status=400, text=f"<title>400 - Oauth error {error}</title>", content_type="text/html"
            )
        grant = {"access_token": self.issue_token(), "scope": ",".join(self.scopes), "expires_in": 86399}
        return web.json_response(grant)

    async def _graphql(self, request):
        body = await request.json()
        if self.mishaps and (mishap := self.mishaps.pop(0)) is not None:
            return mishap
        if (scopes := self.tokens.get(request.headers.get("X-Shopify-Access-Token"))) is None:
            return web.json_response({"errors": "[API] Invalid API key or access token"}, status=401)
        self.scopes_in_use = scopes
        waiting = [each for each in self.jobs if each.status == "STARTED" and not self.holds_jobs]
        done = len(self.done)
        try:
            implied = {each.replace("write_", "read_") for each in scopes}
            answer = Request(self, scopes | implied, body).answer()
        except AssertionError as fault:
            self.faults.append(str(fault))
            raise
        self.run_jobs(waiting)  # so the request after the one that started a job never sees it done
        if self.hangs_up_after in [name for name, _ in self.done[done:]]:
            self.hangs_up_after = None
            request.transport.close()
        return web.json_response(answer)

    def run_jobs(self, jobs):
        for job in jobs:
            try:
                job.work()
                job.status = "SUCCEEDED"
            except UserError as refusal:
                job.status, job.errors = "FAILED", [refusal.error]
