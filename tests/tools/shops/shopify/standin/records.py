"""What the store holds. A class has the name of its type in Shopify's schema."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from itertools import count

_numbers = count(44_100_000_000_001)
_RATES = {"USD": Decimal(1), "JPY": Decimal(150), "HUF": Decimal(350)}
_SEARCHED_AS = {"FULFILLED": "shipped", "PARTIALLY_FULFILLED": "partial", "ON_HOLD": "on_hold"}
STORE_CREDIT = "shopify_store_credit"


def now():
    return datetime.now(UTC)


def coins(amount, currency):
    return Decimal(amount).quantize(Decimal(1 if currency == "JPY" else "0.01"), ROUND_HALF_UP)


def bag(amount, currency):
    return {
        "presentment_money": {"amount": coins(amount, currency)},
        "shop_money": {"amount": coins(amount / _RATES[currency], "USD")},
    }


class Node:
    """Takes its fields as keywords; a class attribute is a field's default."""

    def __init__(self, **fields):
        self.number_in_id = next(_numbers)
        self.id = f"gid://shopify/{type(self).__name__}/{self.number_in_id}"
        self.created_at = self.processed_at = now()
        vars(self).update(fields)


class MailingAddress(Node):
    first_name = last_name = company = phone = address1 = address2 = None
    city = province = province_code = zip = country_code_v2 = None


class Customer(Node):
    default_address = phone = None
    other_addresses = ()
    store_credit = Decimal(0)

    @property
    def addresses_v2(self):
        return [each for each in (self.default_address, *self.other_addresses) if each]

    def move_to(self, address):
        self.other_addresses = [each for each in self.addresses_v2 if each is not address]
        self.default_address = address

    @property
    def default_email_address(self):
        return {"email_address": self.email}

    @property
    def default_phone_number(self):
        return self.phone and {"phone_number": self.phone}

    @property
    def index(self):
        return {"email": self.email, "phone": self.phone, "names": self.display_name}


class Product(Node):
    status, product_type, vendor = "ACTIVE", "Coats", "Northfold"
    text, tags, ships, is_gift_card = "", (), True, False

    def description(self, truncate_at):
        return self.text[:truncate_at]

    @property
    def options(self):
        return [{"values": [each.title for each in self.variants]}]

    @property
    def index(self):
        return {"title": self.title, "product_type": self.product_type, "status": self.status}


class ProductVariant(Node):
    available_for_sale, stock = True, None

    @property
    def inventory_item(self):
        return {"tracked": self.stock is not None}

    @property
    def inventory_quantity(self):
        return self.stock or 0

    @property
    def selected_options(self):
        return [{"name": "Title" if self.title == "Default Title" else "Size", "value": self.title}]


@dataclass
class ManualDiscountApplication:
    title: str
    description: str


class DiscountCodeApplication:
    pass


class AutomaticDiscountApplication:
    pass


@dataclass
class CardPaymentDetails:
    company: str = "Visa"
    number: str = "•••• •••• •••• 4242"


class LineItem(Node):
    """Its discount and tax are for all of `quantity`, which never falls."""

    def __init__(self, order, variant, quantity):
        super().__init__(order=order, variant=variant, product=variant.product, quantity=quantity)
        self.title, self.variant_title, self.price = variant.product.title, variant.title, variant.price
        self.current_quantity = self.unfulfilled_quantity = quantity
        self.requires_shipping, self.is_gift_card = variant.product.ships, variant.product.is_gift_card
        self.allocations, self.duties = [], []

    def take_off(self, percent, application):
        left = self.price * self.quantity - self.discount
        self.allocate(coins(left * Decimal(str(percent)) / 100, self.order.currency), application)

    def allocate(self, amount, application):
        assert 0 <= amount <= self.price * self.quantity - self.discount, "a discount above the price"
        self.allocations.append((amount, application))

    @property
    def discount(self):
        return sum((amount for amount, _ in self.allocations), Decimal(0))

    @property
    def tax_rate(self):
        return Decimal(0) if self.is_gift_card else self.order.tax_rate

    @property
    def tax(self):
        return self.order.tax_on(self.price * self.quantity - self.discount, self.tax_rate)

    def parts(self, units, first=None):
        """Subtotal and tax of the next units to go. The shares of all units add up to the whole."""
        first = self.quantity - self.current_quantity if first is None else first
        return [
            coins(whole * (first + units) / self.quantity, self.order.currency)
            - coins(whole * first / self.quantity, self.order.currency)
            for whole in (self.price * self.quantity - self.discount, self.tax)
        ]

    def worth(self, units, first=None):
        subtotal, tax = self.parts(units, first)
        return subtotal if self.order.taxes_included else subtotal + tax

    @property
    def original_unit_price_set(self):
        return self.order.bag(self.price)

    @property
    def tax_lines(self):
        return [{"price_set": self.order.bag(self.tax), "rate": float(self.tax_rate)}]

    @property
    def discount_allocations(self):
        return [
            {"allocated_amount_set": self.order.bag(amount), "discount_application": application}
            for amount, application in self.allocations
        ]

    calculated_discount_allocations = discount_allocations


class Duty(Node):
    refunded, tax_lines = Decimal(0), ()

    @property
    def price(self):
        return self.order.bag(self.amount)


class OrderTransaction(Node):
    status, gateway, formatted_gateway = "SUCCESS", "shopify_payments", "Shopify Payments"
    parent_transaction = payment_details = None
    manual_payment_gateway = False

    @property
    def amount_set(self):
        return self.order.bag(self.amount)

    @property
    def left(self):
        if self.kind not in ("SALE", "CAPTURE") or self.status != "SUCCESS":
            return 0
        refunds = [each for each in self.order.transactions if each.parent_transaction is self]
        return self.amount - sum(each.amount for each in refunds if each.status not in ("FAILURE", "ERROR"))


class Fulfillment(Node):
    status, requires_shipping = "SUCCESS", True
    estimated_delivery_at = delivered_at = None
    location = {"id": "gid://shopify/Location/1"}  # noqa: RUF012

    def events(self, sort_key):
        return self.history


class FulfillmentLineItem(Node):
    pass


class FulfillmentOrder(Node):
    status, request_status, fulfillment_holds = "OPEN", "UNSUBMITTED", ()
    assigned_location = {"location": Fulfillment.location}  # noqa: RUF012

    @property
    def line_items(self):
        return [{"line_item": each, "remaining_quantity": each.unfulfilled_quantity} for each in self.lines]


class FulfillmentHold(Node):
    handle, reason, reason_notes, held_by_requesting_app = None, "OTHER", None, False


class DiscountCodeNode(Node):
    pass


@dataclass
class ReverseDeliveryShippingDeliverable:
    tracking: dict
    label: dict | None


class Refund(Node):
    note, refund_shipping_lines = None, ()

    def __init__(self, of_return=None, **fields):
        super().__init__(**{"return": of_return, "transactions": [], "refund_line_items": []} | fields)


class ReturnLineItem(Node):
    @property
    def reverse_line(self):
        return {
            "id": self.id.replace("ReturnLineItem", "ReverseFulfillmentOrderLineItem"),
            "fulfillment_line_item": self.fulfillment_line_item,
            "total_quantity": self.quantity,
            "dispositions": [],
        }


class ExchangeLineItem(Node):
    line_items = None

    @property
    def variant_id(self):
        return self.pending.variant.id

    @property
    def product_id(self):
        return self.pending.product.id


@dataclass
class RefundReturnOutcome:
    amount: dict


@dataclass
class InvoiceReturnOutcome:
    amount: dict


class Return(Node):
    status, closed_at, fee, deliveries = "OPEN", None, Decimal(0), ()

    @property
    def is_touched(self):
        return any(each.unprocessed_quantity < each.quantity for each in self.return_line_items)

    @property
    def reverse_fulfillment_orders(self):
        return [
            {
                "id": self.id.replace("Return", "ReverseFulfillmentOrder"),
                "line_items": [each.reverse_line for each in self.return_line_items],
                "reverse_deliveries": self.deliveries,
            }
        ]

    def exchange_line_items(self, include_removed_items):
        return self.exchanged

    def suggested_financial_outcome(self, return_line_items, exchange_line_items, refund_method_allocation):
        lines = {each.id: each for each in (*self.return_line_items, *self.exchanged)}
        for each in (*return_line_items, *exchange_line_items):
            assert 0 < each["quantity"] <= lines[each["id"]].unprocessed_quantity
        owed = sum(lines[each["id"]].pending.worth(each["quantity"]) for each in exchange_line_items)
        owed += self.fee
        for each in return_line_items:
            owed -= lines[each["id"]].fulfillment_line_item.line_item.worth(each["quantity"])
        outcome = InvoiceReturnOutcome if owed > 0 else RefundReturnOutcome
        return {"financial_transfer": outcome(self.order.bag(abs(owed))) if owed else None}


class Order(Node):
    note = phone = customer = cancelled_at = cancellation = billing_address = None
    closed = edited = taxes_included = duties_included = being_packed = shipping_taxed = False
    tax_rate, shipping = Decimal("0.08"), Decimal(7)
    percent_off = 0  # by a code for the whole order, which a line that an edit adds gets too
    shipping_refunded = Decimal(0)  # as `shipping` is, without the tax on top
    adjustments = Decimal(0)  # refunded for no line, which the customer does not come to owe
    tags = discount_codes = disputes = work = ()

    def __init__(self, **fields):
        lists = ("line_items", "transactions", "fulfillments", "refunds", "returns")
        super().__init__(**{name: [] for name in lists}, stored={}, **fields)

    def tax_on(self, amount, rate):
        return coins(amount * (rate / (1 + rate) if self.taxes_included else rate), self.currency)

    def shipping_tax(self, amount):
        return self.tax_on(amount, self.tax_rate * self.shipping_taxed)

    def shipping_worth(self, amount):
        return amount if self.taxes_included else amount + self.shipping_tax(amount)

    def fulfillment_orders(self, displayable):
        return self.work

    @property
    def payment_collection_details(self):
        url = f"https://northfold.example/1/order_payment/{self.number_in_id}?secret=b7e1"
        return {"additional_payment_collection_url": url if self.outstanding > 0 else None}

    def shipping_lines(self, include_removals):
        taxes = [{"price_set": self.bag(self.shipping_tax(self.shipping)), "rate": float(self.tax_rate)}]
        return [{"discounted_price_set": self.bag(self.shipping), "tax_lines": taxes * self.shipping_taxed}]

    @property
    def duties(self):
        return [duty for line in self.line_items for duty in line.duties]

    @property
    def outstanding(self):
        return self.current_total - self.received - (0 if self.cancelled_at else self.adjustments)

    def bag(self, amount):
        return bag(amount, self.currency)

    def line(self, line_id):
        return next((each for each in self.line_items if each.id == line_id), None)

    def metafields(self, namespace):
        return [
            {"key": key, "value": value} for (space, key), value in self.stored.items() if space == namespace
        ]

    def suggested_refund(self, refund_line_items, refund_method_allocation, suggest_full_refund):
        lines = [(self.line(each["lineItemId"]), each["quantity"]) for each in refund_line_items]
        assert all(units <= line.current_quantity for line, units in lines)
        return {"amount_set": self.bag(min(sum(line.worth(units) for line, units in lines), self.received))}

    @property
    def presentment_currency_code(self):
        return self.currency

    @property
    def received(self):
        credited = sum(each.amount for each in self.transactions if each.gateway == STORE_CREDIT)
        return sum((each.left for each in self.transactions), Decimal(0)) - credited

    @property
    def current_total(self):
        goods = sum(each.worth(each.current_quantity) for each in self.line_items)
        shipping = self.shipping_worth(self.shipping) - self.shipping_worth(self.shipping_refunded)
        duties = sum(each.amount - each.refunded for each in self.duties)
        fees = sum(each.fee for each in self.returns if each.is_touched)
        return Decimal(0) if self.cancelled_at else goods + shipping + duties + fees

    @property
    def current_total_price_set(self):
        return self.bag(self.current_total)

    @property
    def total_price_set(self):
        goods = sum(each.worth(each.quantity, 0) for each in self.line_items)
        return self.bag(goods + self.shipping_worth(self.shipping) + sum(each.amount for each in self.duties))

    @property
    def total_capturable_set(self):
        is_held = [each.kind for each in self.transactions[-1:]] == [
            "AUTHORIZATION"
        ] and not self.cancelled_at
        return self.bag(self.transactions[-1].amount if is_held else Decimal(0))

    @property
    def total_outstanding_set(self):
        return self.bag(self.outstanding)

    @property
    def display_financial_status(self):
        if not self.transactions:
            return "PAID"
        if self.transactions[0].kind == "AUTHORIZATION":
            return "AUTHORIZED"
        return "PENDING" if self.transactions[0].status == "PENDING" else "PAID"

    @property
    def display_fulfillment_status(self):
        if not any(each.status == "SUCCESS" for each in self.fulfillments):
            if {each.status for each in self.work} == {"ON_HOLD"}:
                return "ON_HOLD"
            return "IN_PROGRESS" if self.being_packed else "UNFULFILLED"
        is_partial = any(each.unfulfilled_quantity for each in self.line_items)
        return "PARTIALLY_FULFILLED" if is_partial else "FULFILLED"

    @property
    def index(self):
        customer_id = self.customer and str(self.customer.number_in_id)
        return {
            "name": self.name,
            "email": self.email,
            "customer_id": customer_id,
            "tag": " ".join(self.tags),
            "status": "cancelled" if self.cancelled_at else "closed" if self.closed else "open",
            "fulfillment_status": _SEARCHED_AS.get(self.display_fulfillment_status, "unshipped"),
            "return_status": "in_progress" if any(each.status == "OPEN" for each in self.returns) else "",
            "tracking": " ".join(one["number"] for each in self.fulfillments for one in each.tracking_info),
        }


class CalculatedOrder(Node):
    is_committed = False

    @property
    def total_outstanding_set(self):
        order = self.order
        added = sum(line.worth(line.quantity) for line in self.added.values())
        removed = sum(line.worth(units) for line, units in self.removed.items())
        return order.bag(order.outstanding + added - removed)


@dataclass
class OrderCancelJobResult:
    id: str
    work: object
    status: str = "STARTED"
    errors: list = field(default_factory=list)
