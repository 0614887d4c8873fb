"""Plays a shift against the release, and saves all that it stored. See README.md."""

import base64
import gzip
import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from bot.evals.from_trace import Wishes, save_scenario
from bot.evals.shelf import Shelf
from tests.support import small_shop as small
from tests.support.office import AGENT, LEAD, SUPPORT

CONFIG = """format = 1

[rules.returns]
window_days = 21
excluded_categories = ["Smart Watch"]

[approvals]
channel = "C0APPROVALS"
remind_after_minutes = 120

[approvals.actions.cancel_order]
self_approval_limit = 50

[retention]
conversation_days = 14
"""
order = small.order_id


def shop_data():
    data, pending, delivered = small.small_shop(), small.large_shop(4), small.large_shop(9, "delivered")
    for table in ("users", "orders"):
        data[table] |= delivered[table] | pending[table]
    data["users"]["ingrid_okafor_1"]["payment_methods"]["paypal_1"] = {"source": "paypal", "id": "paypal_1"}
    return data


async def make_cards(desk):
    cards, moving = {}, f"she moved to {small.NEW_ADDRESS}"

    async def card(name, tool=None, text=None, **arguments):
        thread = await desk.proposes(tool or name, text, **arguments)
        assert thread.cards, (name, thread.replies)
        cards[name] = thread.card.ts
        return thread.card

    await card("cancel_order", order_id=order(0), reason="no longer needed")
    await card("change_order_payment", order_id=order(1), payment_method_id="paypal_1")
    await card("change_order_address", text=moving, order_id=order(2), address="[ADDRESS_1]")
    text = f"ingrid_okafor_3@example.com: {moving}"
    await card("change_customer_address", text=text, customer="[EMAIL_1]", address="[ADDRESS_1]")
    swap = {"item_ids": [small.SHIRT], "new_item_ids": [small.LARGE_SHIRT]}
    await card("change_order_items", order_id=small.ALSO_PENDING, **swap)
    await card("exchange_items", order_id=small.DELIVERED, **swap)
    await card("return_items", order_id=order(4), item_ids=[small.LAMP], reason="too dim")
    await card("replace_items", order_id=order(5), item_ids=[small.MUG], reason="arrived broken")
    await card("refund_items", order_id=order(6), item_ids=[small.MUG], reason="arrived broken")
    await desk.clicks(AGENT, await card("done", "return_items", order_id=order(7), item_ids=[small.MUG]))
    await card("complete_return", order_id=order(7))
    await card("exception", "return_items", order_id=small.OLD, item_ids=[small.LAMP], exception=True)
    await card("first of two", "return_items", order_id=order(8), item_ids=[small.MUG])
    await card("second of two", "return_items", order_id=order(8), item_ids=[small.LAMP])
    return cards


async def read_key(redis, name):
    def text(raw):
        return base64.b64encode(raw).decode()

    match kind := (await redis.type(name)).decode():
        case "string":
            value = text(await redis.get(name))
        case "hash":
            value = {text(field): text(each) for field, each in (await redis.hgetall(name)).items()}
        case "set":
            value = list(map(text, await redis.smembers(name)))
        case "zset":
            value = {text(each): score for each, score in await redis.zrange(name, 0, -1, withscores=True)}
        case "stream":
            entries = await redis.xrange(name)
            value = {at.decode(): {text(k): text(v) for k, v in fields.items()} for at, fields in entries}
    return {"name": name.decode(), "type": kind, "ms_left": await redis.pttl(name), "value": value}


async def test_record(desk, bots, shop, warm_embedder, tmp_path, monkeypatch):
    out, data = Path(os.environ["FIXTURE_FOLDER"]), tmp_path / "data"
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0.3)
    shop.real.import_data(shop_data(), replace=True)
    bots.set_policy(CONFIG)
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Change rules")
    await desk.submits(LEAD, window_days="25", self_approval_limit="150")
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Add a document")
    await desk.submits(LEAD, name="Wrapping", **{"text.0": "We offer gift wrapping for $4."})

    desk.model.will_call("remember", fact="she prefers morning deliveries").will_say("Okay.")
    talk = await desk.asks(f"{small.PENDING}: remember that she prefers morning deliveries")
    await talk.says(f"her new place is {small.NEW_ADDRESS}")
    desk.model.will_call("urge_shipment", order_id=small.SHIPPED).will_say("Okay.")
    await desk.asks(f"urge {small.SHIPPED}")
    turn = next(each for each in (await bots.stores.traces.recent()).items if each.kind == "message")
    trace = await bots.stores.traces.get(turn.id)
    await save_scenario(bots.stores, Shelf(data), trace, Wishes(name="urge-a-parcel", right=True))
    cards = await make_cards(desk)

    asked, go = len(desk.model.requests), desk.model.will_wait("Too late.")
    waiting = await desk.starts(f"what do you make of {small.OTHERS}?")
    await desk.slack.changes.until(lambda: len(desk.model.requests) > asked, 3)
    traces = [each.id for each in (await bots.stores.traces.recent(200)).items]
    audited = [each.event async for _, each in bots.stores.audit.entries()]
    await bots.stop()
    go.set()

    kept = ("ts", "channel", "user", "text", "thread_ts", "blocks")
    messages = [each for each in desk.slack.history.everything() if each.visible_to is None]
    stored = {
        "at": time.time(),
        "channel": SUPPORT,
        "cards": cards,
        "talk": talk.root.ts,
        "waiting": waiting.root.ts,
        "traces": traces,
        "audited": audited,
        "slack": [{name: getattr(each, name) for name in kept} for each in messages],
        "redis": [await read_key(desk.redis, name) async for name in desk.redis.scan_iter()],
    }
    (out / "stored.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))
    (out / "countersign.toml").write_text(CONFIG)
    shutil.rmtree(out / "data", ignore_errors=True)
    for folder in ("scenarios", "documents-from-slack"):
        shutil.copytree(data / folder, out / "data" / folder)
    for file in data.iterdir():
        if file.is_file() and file.read_bytes().startswith(b"SQLite format"):
            with closing(sqlite3.connect(file)) as database:
                database.execute("VACUUM INTO ?", [str(out / "data" / file.name)])
