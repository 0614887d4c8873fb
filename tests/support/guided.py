"""A thread that drives a Model as the loop does, against a few fixed orders, already scrubbed."""

import json
import re
import zlib
from functools import cache

import numpy as np

from bot.guided.actions import ACTIONS
from bot.guided.chooser import Verdict
from bot.guided.driver import GuidedModel
from bot.guided.engine import Completion
from bot.guided.likeness import Likeness, generic
from bot.memory.records import BotMessage, Call, Facts, StaffMessage, ToolMessage
from bot.models.protocol import Prompt, ToolSpec
from tools.lookups import views

READS = ("get_order", "track_shipment", "find_customer", "get_customer")
WRITES = ("return_items", "cancel_order", "change_order_address", "replace_items")
VISA = views.PaymentMethodView(payment_method_id="visa", label="Visa ending 4242")
GIFT_CARD = views.PaymentMethodView(payment_method_id="gift", label="gift card", balance="$12.00")


def item(item_id, name, price="$20.00", quantity=1, **options):
    return views.ItemView(
        item_id=item_id, product_id=name, name=name, price=price, quantity=quantity, options=options
    )


def order(order_id, status, person, *items, refund_methods=(VISA, GIFT_CARD)):
    return views.OrderView(
        order_id=order_id,
        status=status,
        placed_on="2026-03-02",
        customer=f"[CUSTOMER_{person}]",
        name=f"[PERSON_{person}]",
        email=f"[EMAIL_{person}]",
        phone=f"[PHONE_{person}]",
        address=f"[ADDRESS_{person}]",
        items=items,
        total="$99.00",
        paid_with=refund_methods[0].label,
        refund_methods=refund_methods,
    )


ORDERS = {
    each.order_id: each
    for each in [
        order(
            "#W1000001",
            "delivered",
            1,
            item("headphones", "Headphones", "$342.81", colour="black"),
            item("vacuum", "Vacuum Cleaner", "$561.05"),
            item("watch", "Smart Watch", "$262.47"),
            item("keyboard", "Mechanical Keyboard", "$272.33"),
        ),
        order("#W1000002", "pending", 1, item("lamp", "Desk Lamp"), item("bottle", "Water Bottle")),
        order("#W1000003", "pending", 1, item("backpack", "Backpack")),
        order(
            "#W2000001",
            "delivered",
            2,
            item("blue-shirt", "T-Shirt", "$25.00", colour="blue", size="M"),
            item("red-shirt", "T-Shirt", "$29.00", colour="red", size="L"),
            item("mug", "Coffee Mug", quantity=3),
            item("toothbrush", "Electric Toothbrush"),
            item("jacket", "Fleece Jacket"),
        ),
        order("#W2000002", "pending", 2, item("chair", "Office Chair")),
        order("#W3000001", "delivered", 3, item("kettle", "Tea Kettle"), refund_methods=(GIFT_CARD, VISA)),
    ]
}
NAMESAKES = "[PERSON_9]"  # customers 1 and 2, whose postcodes are [POSTCODE_91] and [POSTCODE_92]


def _customer(reference):
    theirs = [o for o in ORDERS.values() if reference in (o.customer, o.name, o.email, o.phone)]
    if not theirs:
        return {"status": "empty", "reason": "No customer matches."}
    summaries = [
        views.OrderSummary(
            order_id=o.order_id, status=o.status, items=[i.name for i in o.items], total=o.total
        )
        for o in reversed(theirs)
    ]
    first = theirs[0]
    return _ok(
        views.CustomerView(customer=first.customer, name=first.name, email=first.email, orders=summaries)
    )


def _ok(view):
    return {"status": "ok", "result": view.model_dump(mode="json", exclude_defaults=True)}


def run_tool(name, arguments):
    if arguments.get("name") == NAMESAKES:
        if postcode := arguments.get("postcode"):
            return _customer(f"[CUSTOMER_{postcode[-2]}]")
        both = [
            views.Candidate(customer=f"[CUSTOMER_{n}]", name=NAMESAKES, email=f"[EMAIL_{n}]") for n in (1, 2)
        ]
        return _ok(views.CandidatesView(candidates=both, ask="Their email or postcode tells them apart."))
    if name.endswith("customer"):
        return _customer(next(iter(arguments.values())))
    if not (found := ORDERS.get(arguments["order_id"])):
        return {"status": "empty", "reason": f"There is no order {arguments['order_id']}."}
    if name == "get_order":
        return _ok(found)
    if name == "track_shipment":
        names = [each.name for each in found.items]
        parcel = views.ParcelView(tracking_numbers=["771234"], carrier="UPS", status="delivered", items=names)
        parcels = [parcel] if found.status == "delivered" else []
        return _ok(views.ShipmentView(order_id=found.order_id, status=found.status, parcels=parcels))
    if found.status != ("delivered" if name.endswith("_items") else "pending"):
        return {"status": "failed", "reason": f"Not possible: {found.order_id} is {found.status}."}
    return {"status": "pending", "card": name, "result": {"order_id": found.order_id}}


class Thread:
    def __init__(self, model, tools=READS + WRITES, run=run_tool):
        self.model, self.run = model, run
        self.tools = [ToolSpec(name, "", {}) for name in tools]
        self.facts, self.messages, self.calls = Facts(), [], []

    async def says(self, *texts):
        """The reply to the last of the messages; `calls` holds what that one led to."""
        for text in texts:
            self.messages.append(StaffMessage(text=text))
            self.calls = []
            reply = await self._turn()
        return reply

    @property
    def writes(self):
        return [(name, arguments) for name, arguments in self.calls if name in WRITES]

    async def _turn(self):
        for _ in range(8):
            reply = await self.model.reply(Prompt("", self.facts, list(self.messages), self.tools))
            calls = [Call(id=call.id, name=call.name, arguments=call.arguments) for call in reply.calls]
            if calls or reply.text:
                self.messages.append(BotMessage(text=reply.text, calls=calls, asks=reply.asks))
            if not calls:
                self.forms = {each.text: each.form for each in reply.choices if each.form is not None}
                return reply.text
            for call in calls:
                self.calls.append((call.name, arguments := json.loads(call.arguments)))
                result = json.dumps(self.run(call.name, arguments), separators=(",", ":"))
                self.messages.append(ToolMessage(call_id=call.id, name=call.name, text=result))
        raise AssertionError("the turn did not end")


class ScriptedEngine:
    """Chooses what it is told to, else the last option.

    Texts are alike when they share words, or are listed in `same_meaning`.
    """

    name = "scripted"
    can_embed = True

    def __init__(self, choice=None, same_meaning=None):
        self.choice, self.same_meaning, self.chats = choice, same_meaning or {}, []

    async def start(self):
        pass

    async def close(self):
        pass

    async def choose(self, chat, options):
        self.chats.append(chat)
        return Completion(self.choice or options[-1], 90, 2)

    async def embed(self, texts):
        return _embedded([self.same_meaning.get(text, text) for text in texts])


def _embedded(texts):
    vectors = np.full((len(texts), 512), 1e-6)
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % 512] += 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def _likeness():
    return Likeness(ACTIONS, _embedded([text for action in ACTIONS for text in action.examples]))


class ScriptedChooser:
    """Puts the engine's choice on every shortlist, however unlike the message it is."""

    def __init__(self, engine):
        self._engine = engine

    async def learn(self, *, by_meaning):
        pass

    async def warm(self):
        pass

    async def rank(self, words):
        return _likeness().rank(words, _embedded([generic(words.own)])[0])

    async def choose(self, words):
        likeliest = (await self.rank(words))[0][0]
        chosen = next(action for action in ACTIONS if action.name == (self._engine.choice or likeliest.name))
        return Verdict(chosen, list(dict.fromkeys([likeliest, chosen])))


def scripted_model(engine):
    return GuidedModel(engine, print, ScriptedChooser(engine))
