"""The fields of Mutation. Each refuses what Shopify refuses and no more: a repeat is carried out again."""

import json
import re
import uuid
from decimal import Decimal

from tests.tools.shops.shopify.standin import records
from tests.tools.shops.shopify.standin.execution import UserError
from tests.tools.shops.shopify.standin.queries import by_id, exchange_line, sent_line
from tests.tools.shops.shopify.standin.records import Refund, coins, now

PROVINCES = {
    "US": {"WI": "Wisconsin", "OR": "Oregon", "NY": "New York", "CA": "California"},
    "IE": {"CO": "Cork", "D": "Dublin"},
}


def mailing_address(given):
    """Whatever is left out is lost."""
    provinces = PROVINCES.get(given["countryCode"], {})
    named = (code for code, name in provinces.items() if name == given.get("province"))
    code = given.get("provinceCode") or next(named, None)
    if provinces and code not in provinces:
        raise UserError(f"{code} is not a valid state for {given['city']}", "shippingAddress", "province")
    kept = {name: given.get(name) or None for name in ("address1", "address2", "city", "company", "phone")}
    return records.MailingAddress(
        first_name=given.get("firstName"),
        last_name=given.get("lastName"),
        zip=given["zip"].upper(),
        province=provinces.get(code),
        province_code=code if provinces else None,
        country_code_v2=given["countryCode"],
        **kept,
    )


def _short(note, *field):
    if len(note or "") > 255:
        raise UserError("Note is too long (maximum is 255 characters)", *field, code="TOO_LONG")
    return note


def _remove(refund, line, units, restock_type):
    line.current_quantity -= units
    if restock_type == "CANCEL":
        line.unfulfilled_quantity -= units
    refund.refund_line_items.append({"line_item": line, "quantity": units, "restock_type": restock_type})


def _refund_charges(order, refund, shipping, duties):
    """`shipping` is without the tax on top, which goes back with it."""
    if shipping:
        before, order.shipping_refunded = order.shipping_refunded, order.shipping_refunded + shipping
        assert order.shipping_refunded <= order.shipping, "more shipping is refunded than was charged"
        tax = order.shipping_tax(order.shipping_refunded) - order.shipping_tax(before)
        refund.refund_shipping_lines = [
            {"subtotal_amount_set": order.bag(shipping), "tax_amount_set": order.bag(tax)}
        ]
    for given in duties:
        assert given["refundType"] == "PROPORTIONAL"
        duty = by_id(order.duties, given["dutyId"], "Duty")
        assert any(each["line_item"] is duty.line for each in refund.refund_line_items)
        gone = duty.line.quantity - duty.line.current_quantity
        duty.refunded = coins(duty.amount * gone / duty.line.quantity, order.currency)


def _shipping(order, is_full, amount):
    return Decimal(amount) if amount else order.shipping - order.shipping_refunded if is_full else 0


def _adjust(order, owed_before):
    order.adjustments += max(order.outstanding - max(owed_before, 0), 0)


def _in_returns(order, line):
    waiting = (each for one in order.returns if one.status == "OPEN" for each in one.return_line_items)
    return sum(each.unprocessed_quantity for each in waiting if each.fulfillment_line_item.line_item is line)


class Mutations:
    def __init__(self, store):
        self._store, self._find = store, store.queries

    def _order(self, order_id):
        if (order := self._find.order(order_id)) is None:
            raise UserError("Order does not exist", "id", code="NOT_FOUND")
        return order

    def _payouts(self, order, wanted):
        payouts = []
        for parent_id, text in wanted:
            parent, amount = by_id(order.transactions, parent_id, "OrderTransaction"), Decimal(text)
            if parent is None or parent.kind not in ("SALE", "CAPTURE"):
                raise UserError("Transactions require a parent of kind sale or capture", "transactions")
            if not 0 < amount <= parent.left or amount != coins(amount, order.currency):
                raise UserError(
                    f"Refund amount ${amount:.2f} is greater than net payment received ${parent.left:.2f}",
                    "transactions",
                )
            payouts.append(
                records.OrderTransaction(
                    order=order,
                    kind="REFUND",
                    amount=amount,
                    status="SUCCESS" if parent.manual_payment_gateway else self._store.refund_status,
                    manual_payment_gateway=parent.manual_payment_gateway,
                    gateway=parent.gateway,
                    parent_transaction=parent,
                )
            )
        return payouts

    def _credits(self, order, methods, payouts):
        """A refund of its own gateway, which undoes no one payment."""
        rows = []
        for money in (each["storeCreditRefund"]["amount"] for each in methods):
            assert money["currencyCode"] == order.currency
            if order.customer is None or self._store.accounts == "CLASSIC":
                raise UserError("Store credit is not available for this order", "refundMethods")
            amount = Decimal(money["amount"])
            rows.append(
                records.OrderTransaction(
                    order=order, kind="REFUND", amount=amount, gateway=records.STORE_CREDIT
                )
            )
        if sum(each.amount for each in (*payouts, *rows)) > order.received:
            raise UserError("Refund amount is greater than net payment received", "transactions")
        for each in rows:
            order.customer.store_credit += each.amount
        return rows

    def _record(self, order, payouts=(), **fields):
        order.transactions += payouts
        order.refunds.append(refund := Refund(transactions=list(payouts), **fields))
        return refund

    def refund_create(self, input):
        order = self._order(input["orderId"])
        if input.get("currency", "USD") != order.currency:
            raise UserError("Currency must be the order's presentment currency", "currency")
        lines = [(order.line(each["lineItemId"]), each) for each in input.get("refundLineItems", ())]
        if any(each["quantity"] > line.current_quantity - _in_returns(order, line) for line, each in lines):
            raise UserError("Quantity cannot refund more items than were purchased", "refundLineItems")
        for line, each in lines:
            if each["restockType"] == "CANCEL" and each["quantity"] > line.unfulfilled_quantity:
                raise UserError("Quantity cannot cancel more items than are unfulfilled", "refundLineItems")
            if each["restockType"] != "NO_RESTOCK" and not each.get("locationId"):
                raise UserError("You need to set a location to restock items", "refundLineItems")
        given = input.get("transactions", ())
        payouts = self._payouts(order, [(each.get("parentId"), each["amount"]) for each in given])
        assert [(each["kind"], each["gateway"]) for each in given] == [
            ("REFUND", one.gateway) for one in payouts
        ]
        payouts += self._credits(order, input.get("refundMethods", ()), payouts)
        owed, shipping = order.outstanding, input.get("shipping", {})
        refund = self._record(order, payouts, note=input.get("note"))
        for line, each in lines:
            _remove(refund, line, each["quantity"], each["restockType"])
        shipping = _shipping(order, shipping.get("fullRefund"), shipping.get("amount"))
        _refund_charges(order, refund, shipping, input.get("refundDuties", ()))
        _adjust(order, owed)
        return {"refund": refund}

    def return_create(self, return_input):
        order, returned = self._order(return_input["orderId"]), []
        taken = [
            line for each in order.returns if each.status != "CANCELED" for line in each.return_line_items
        ]
        for given in return_input["returnLineItems"]:
            sent = sent_line(order, given["fulfillmentLineItemId"])
            reason = given.get("returnReasonDefinitionId")
            reason = next((each for each in self._store.reasons if each["id"] == reason), None)
            if sent is None or reason is None:
                raise UserError("The line or its reason was not found.", "returnLineItems", code="NOT_FOUND")
            left = sent.quantity - sum(each.quantity for each in taken if each.fulfillment_line_item is sent)
            if not 0 < given["quantity"] <= min(left, sent.line_item.current_quantity):
                raise UserError("Return line item has an invalid quantity.", "returnLineItems", "quantity")
            returned.append(
                records.ReturnLineItem(
                    fulfillment_line_item=sent,
                    quantity=given["quantity"],
                    unprocessed_quantity=given["quantity"],
                    return_reason_definition=reason,
                    return_reason_note=_short(given["returnReasonNote"], "returnReasonNote"),
                )
            )
        exchanged = [
            records.ExchangeLineItem(
                pending=exchange_line(self._store, order, each),
                quantity=each["quantity"],
                unprocessed_quantity=each["quantity"],
            )
            for each in return_input.get("exchangeLineItems", ())
        ]
        name = f"{order.name}-R{len(order.returns) + 1}"
        order.returns.append(
            records.Return(order=order, name=name, return_line_items=returned, exchanged=exchanged)
        )
        if fee := return_input.get("returnShippingFee"):
            assert fee["amount"]["currencyCode"] == order.currency
            order.returns[-1].fee = Decimal(fee["amount"]["amount"])
        order.closed = False
        return {"return": order.returns[-1]}

    def return_cancel(self, id, notify_customer=None):
        found = by_id(self._find.returns(), id, "Return")
        if found.status not in ("OPEN", "CANCELED") or found.is_touched:
            raise UserError("Return is not cancelable.", "id", code="INVALID_STATE")
        found.status = "CANCELED"
        return {"return": found}

    def reverse_delivery_create_with_shipping(
        self,
        reverse_fulfillment_order_id,
        reverse_delivery_line_items,
        tracking_input,
        label_input=None,
        notify_customer=True,
    ):
        assert reverse_delivery_line_items == [], "a delivery of some of the lines is not modelled"
        wanted = reverse_fulfillment_order_id.replace("ReverseFulfillmentOrder", "Return")
        found = by_id(self._find.returns(), wanted, "Return")
        label = label_input and {"public_file_url": label_input["fileUrl"]}
        sent = records.ReverseDeliveryShippingDeliverable({"carrier_name": None} | tracking_input, label)
        found.deliveries = [*found.deliveries, {"deliverable": sent}]
        if notify_customer:
            self._store.mails.append(("return label", found.order.email))
        return {}

    def return_process(self, input):
        found = by_id(self._find.returns(), input["returnId"], "Return")
        if found.status != "OPEN":
            raise UserError("Return status is invalid.", "returnId", code="INVALID_STATE")
        lines = {each.id: each for each in (*found.return_line_items, *found.exchanged)}
        moves = [
            (lines[each["id"]], each["quantity"])
            for each in input["returnLineItems"] + input["exchangeLineItems"]
        ]
        if any(not 0 < units <= line.unprocessed_quantity for line, units in moves):
            raise UserError("Quantity is more than can be processed.", "quantity")
        issued = input.get("financialTransfer", {}).get("issueRefund", {})
        given = issued.get("orderTransactions", ())
        assert all(each["transactionAmount"]["currencyCode"] == found.order.currency for each in given)
        wanted = [(each["parentId"], each["transactionAmount"]["amount"]) for each in given]
        owed = found.order.outstanding
        payouts = self._payouts(found.order, wanted)
        payouts += self._credits(found.order, issued.get("refundMethods", ()), payouts)
        refund = self._record(found.order, payouts, of_return=found)
        for line, units in moves:
            line.unprocessed_quantity -= units
            if isinstance(line, records.ReturnLineItem):
                _remove(refund, line.fulfillment_line_item.line_item, units, "NO_RESTOCK")
            else:
                assert units == line.quantity, "an exchange in parts is not modelled"
                found.order.line_items.append(line.pending)
                line.line_items = [line.pending]
        for each in input["returnLineItems"]:
            self._dispose(lines[each["id"]], each.get("dispositions", ()))
        shipping = input.get("refundShipping", {})
        amount = shipping.get("shippingRefundAmount", {}).get("amount")
        shipping = _shipping(found.order, shipping.get("fullRefund"), amount)
        _refund_charges(found.order, refund, shipping, input.get("refundDuties", ()))
        if payouts:
            _adjust(found.order, owed)
        return {"return": found}

    def _dispose(self, line, dispositions):
        variant = line.fulfillment_line_item.line_item.variant
        for each in dispositions:
            assert each["reverseFulfillmentOrderLineItemId"] == line.reverse_line["id"]
            if each["dispositionType"] == "RESTOCKED":
                assert each["locationId"]
                if variant.stock is not None:
                    variant.stock += each["quantity"]

    def return_close(self, id):
        found = by_id(self._find.returns(), id, "Return")
        if found.status not in ("OPEN", "CLOSED"):
            raise UserError("Return status is invalid.", "id", code="INVALID_STATE")
        found.status, found.closed_at = "CLOSED", found.closed_at or now()
        return {"return": found}

    def order_cancel(self, order_id, reason, restock, refund_method, staff_note, notify_customer):
        order, note = self._order(order_id), _short(staff_note, "staffNote")

        def check():
            if order.cancelled_at:
                raise UserError("Cannot cancel an order that has already been canceled", "orderId")
            if any(each.status == "OPEN" for each in order.returns):
                raise UserError("Cannot cancel an order that has active returns", "orderId")

        def work():
            check()
            if order.being_packed or (order.fulfillments and not self._store.cancels_fulfilled):
                raise UserError("Cannot cancel an order that has outstanding fulfillments", "orderId")
            paid = [(each.id, each.left) for each in order.transactions if each.left]
            payouts = self._payouts(order, paid if refund_method.get("originalPaymentMethodsRefund") else ())
            refund = self._record(order, payouts)
            for line in order.line_items:
                _remove(refund, line, line.unfulfilled_quantity, "CANCEL")
            _refund_charges(order, refund, _shipping(order, True, None), ())
            order.cancelled_at, order.cancellation = now(), {"staff_note": note}

        check()
        job_id = f"gid://shopify/OrderCancelJobResult/{len(self._store.jobs) + 1}"
        self._store.jobs.append(job := records.OrderCancelJobResult(job_id, work))
        return {"job_result": job}

    def order_update(self, input):
        order = self._order(input["id"])
        assert input.keys() <= {"id", "shippingAddress", "metafields"}
        order.shipping_address = mailing_address(input["shippingAddress"])
        if not order.fulfillments:
            order.tax_rate = self._store.tax_rates.get(order.shipping_address.province_code, order.tax_rate)
        return self.metafields_set([each | {"ownerId": order.id} for each in input.get("metafields", ())])

    def metafields_set(self, metafields):
        for each in metafields:
            assert re.fullmatch(r"[\w-]{2,64}", each["key"]) and each["type"] == "json"
            self._order(each["ownerId"]).stored[each["namespace"], each["key"]] = json.dumps(
                json.loads(each["value"])
            )
        return {}

    def _work(self, id):
        return by_id([each for order in self._find.orders() for each in order.work], id, "FulfillmentOrder")

    def fulfillment_order_hold(self, id, fulfillment_hold):
        work, handle = self._work(id), fulfillment_hold.get("handle")
        assert len(handle or "") <= 64
        if work.status not in ("OPEN", "ON_HOLD") or work.request_status in ("SUBMITTED", "ACCEPTED"):
            raise UserError(
                "The fulfillment order cannot be held.", "id", code="FULFILLMENT_ORDER_NOT_SPLITTABLE"
            )
        if any(each.held_by_requesting_app and each.handle == handle for each in work.fulfillment_holds):
            raise UserError(
                "The handle is already in use.", "handle", code="DUPLICATE_FULFILLMENT_HOLD_HANDLE"
            )
        notes = _short(fulfillment_hold.get("reasonNotes"), "reasonNotes")
        hold = records.FulfillmentHold(handle=handle, reason_notes=notes, held_by_requesting_app=True)
        work.status, work.fulfillment_holds = "ON_HOLD", [*work.fulfillment_holds, hold]
        return {}

    def fulfillment_order_release_hold(self, id, hold_ids=None):
        """With no ids, every hold goes, whoever made it."""
        work = self._work(id)
        work.fulfillment_holds = [
            each for each in work.fulfillment_holds if hold_ids and each.id not in hold_ids
        ]
        work.status = "ON_HOLD" if work.fulfillment_holds else "OPEN"
        return {}

    def discount_code_basic_create(self, basic_code_discount):
        given = basic_code_discount
        assert given.keys() >= {"code", "title", "startsAt", "context", "customerGets"}
        assert 0 < given["customerGets"]["value"].get("percentage", 1) <= 1, "a percentage is a fraction"
        if self._find.code_discount_node_by_code(given["code"]):
            raise UserError("Code must be unique. Please try a different code.", "code", code="TAKEN")
        self._store.discounts.append(records.DiscountCodeNode(given=given))
        return {}

    def gift_card_create(self, input):
        assert re.fullmatch(r"[A-Za-z0-9]{8,20}", input["code"])
        if any(each["code"].lower() == input["code"].lower() for each in self._store.gift_cards):
            raise UserError("Code has already been taken", "input", "code", code="TAKEN")
        self._store.gift_cards.append(input)
        if "customerId" in input:
            self._store.mails.append(("gift card", self._find.customer(input["customerId"]).email))
        return {}

    def customer_update(self, input):
        customer = self._find.customer(input["id"])
        others = [each for each in self._store.customers if each is not customer]
        if not re.fullmatch(r"\+\d{7,15}", input.get("phone", "+16085550142")):
            raise UserError("Phone is invalid", "phone")
        for name in input.keys() & {"email", "phone"}:
            if any(getattr(each, name) == input[name].lower() for each in others):
                raise UserError(f"{name.title()} {input[name]} has already been taken", name)
        vars(customer).update({name: input[name].lower() for name in input.keys() & {"email", "phone"}})
        first, _, last = customer.display_name.partition(" ")
        customer.display_name = f"{input.get('firstName', first)} {input.get('lastName', last)}".strip()
        return {}

    def order_open(self, input):
        self._order(input["id"]).closed = False
        return {}

    def order_close(self, input):
        self._order(input["id"]).closed = True
        return {}

    def order_create(self, order, options):
        assert options["inventoryBehaviour"] != "BYPASS"
        made = self._store.new_order(
            email=order.get("email"),
            currency=order.get("presentmentCurrency", "USD"),
            shipping=Decimal(0),
            shipping_address=mailing_address(order["shippingAddress"])
            if "shippingAddress" in order
            else None,
            note=order["note"],
            tags=order["tags"],
        )
        if "customer" in order:
            made.customer = self._find.customer(order["customer"]["toAssociate"]["id"])
        for each in order["lineItems"]:
            line = records.LineItem(made, self._find.product_variant(each["variantId"]), each["quantity"])
            line.price = Decimal(each["priceSet"]["shopMoney"]["amount"])
            line.requires_shipping = each["requiresShipping"]
            made.line_items.append(line)
        self._store.orders.append(made)
        return {"order": made}

    def customer_address_create(self, customer_id, address, set_as_default):
        assert set_as_default
        customer, new = self._find.customer(customer_id), mailing_address(address)
        fields = ("first_name", "last_name", "address1", "address2", "city", "zip")
        if any(
            all(getattr(old, each) == getattr(new, each) for each in fields) for old in customer.addresses_v2
        ):
            raise UserError("Address already exists", "address")
        customer.move_to(new)
        return {}

    def customer_update_default_address(self, customer_id, address_id):
        customer = self._find.customer(customer_id)
        customer.move_to(by_id(customer.addresses_v2, address_id, "MailingAddress"))
        return {}

    def customer_address_update(self, customer_id, address_id, address, set_as_default):
        customer, new = self._find.customer(customer_id), mailing_address(address)
        assert customer.default_address.id == address_id
        customer.default_address, new.id = new, address_id
        return {}

    def order_edit_begin(self, id):
        order = self._order(id)
        if order.closed or order.cancelled_at:
            raise UserError("The order cannot be edited.", "id")
        self._store.edits.append(edit := records.CalculatedOrder(order=order, added={}, removed={}))
        return {"calculated_order": edit}

    def _edit(self, edit_id):
        edit = by_id(self._store.edits, edit_id, "CalculatedOrder")
        if edit is None or edit.is_committed:
            raise UserError("The calculated order does not exist.", "id")
        return edit

    def order_edit_add_variant(self, id, variant_id, quantity, allow_duplicates):
        edit, variant = self._edit(id), self._find.product_variant(variant_id)
        if variant is None or not variant.available_for_sale:
            raise UserError("The variant is out of stock.", "variantId")
        if not allow_duplicates and any(each.variant is variant for each in edit.order.line_items):
            raise UserError("The variant was not added because it's already on the order.", "variantId")
        line_id = f"gid://shopify/CalculatedLineItem/{uuid.uuid4()}"
        edit.added[line_id] = line = records.LineItem(edit.order, variant, quantity)
        if edit.order.percent_off:
            line.take_off(edit.order.percent_off, records.DiscountCodeApplication())
        calculated = {
            "id": line_id,
            "original_unit_price_set": line.original_unit_price_set,
            "calculated_discount_allocations": line.discount_allocations,
        }
        return {"calculated_order": edit, "calculated_line_item": calculated}

    def order_edit_add_custom_item(self, id, title, price, quantity, requires_shipping, taxable):
        edit, product = self._edit(id), records.Product(title=title, ships=requires_shipping)
        assert taxable and price["currencyCode"] == edit.order.currency
        custom = records.ProductVariant(product=product, title=None, price=Decimal(price["amount"]))
        edit.added[str(uuid.uuid4())] = line = records.LineItem(edit.order, custom, quantity)
        line.variant = line.product = None
        return {"calculated_order": edit}

    def order_edit_add_line_item_discount(self, id, line_item_id, discount):
        edit, text = self._edit(id), discount["description"]
        line, application = edit.added[line_item_id], records.ManualDiscountApplication(text, text)
        if line.allocations:
            raise UserError(
                "The order has a discount which prevents applying additional discounts to this line item.",
                "discount",
            )
        if fixed := discount.get("fixedValue"):  # for each unit
            assert fixed["currencyCode"] == edit.order.currency
            line.allocate(Decimal(fixed["amount"]) * line.quantity, application)
        else:
            assert 0 < discount["percentValue"] <= 100
            line.take_off(discount["percentValue"], application)
        return {"calculated_order": edit}

    def order_edit_set_quantity(self, id, line_item_id, quantity, restock):
        edit = self._edit(id)
        assert line_item_id.startswith("gid://shopify/CalculatedLineItem/")
        line = edit.order.line(line_item_id.replace("Calculated", ""))
        if not 0 <= line.current_quantity - quantity <= line.unfulfilled_quantity:
            raise UserError("The line item cannot be edited.", "lineItemId")
        edit.removed[line] = line.current_quantity - quantity
        return {"calculated_order": edit}

    def order_edit_commit(self, id, staff_note, notify_customer):
        edit = self._edit(id)
        edit.is_committed = edit.order.edited = True
        edit.order.line_items += edit.added.values()
        if edit.removed:  # recorded as a refund, though no money moves
            refund = self._record(edit.order)
            for line, units in edit.removed.items():
                _remove(refund, line, units, "CANCEL")
        if notify_customer:
            self._store.mails.append(("invoice" if edit.order.outstanding > 0 else "edit", edit.order.email))
        return {"order": edit.order}
