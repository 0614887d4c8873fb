"""How the trace store's speed depends on its size: python benchmarks/traces.py

Two real Redis servers get the same kind of traffic, and are then asked in turns, so that a busy machine
slows both alike. It fails when anything takes twice as long in the large store.
"""

import argparse
import asyncio
import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis

from bot.config.policy import Retention
from bot.local.redis_server import embedded_redis
from bot.privacy.keyring import open_keyring
from bot.storage.connection import open_redis
from bot.trace import subjects
from bot.trace.record import Step, Trace
from bot.trace.store import TraceStore
from bot.trace.tries import summed_up

ROUNDS = 200
AT_ONCE = 50
SPREAD_SECONDS = 6 * 24 * 3600
# Each store has three traces of this order, among its oldest.
RARE_ORDER = "#W0000007"

REQUESTS = (
    ("track_shipment", "where is the {item} of {order}? [PERSON_1] keeps asking"),
    ("return_items", "return the {item} from {order} for [EMAIL_1], it arrived broken"),
    ("cancel_order", "please cancel {order}, she ordered the {item} by mistake"),
    ("exchange_items", "swap the {item} in {order} for a larger one"),
)
ITEMS = ("mug", "lamp", "kettle", "backpack", "watch", "headphones", "jacket", "tent", "keyboard", "boots")

QUESTIONS: dict[str, Callable[[TraceStore], Awaitable[object]]] = {
    "list, first 50": lambda traces: traces.recent(),
    "search, an old order": lambda traces: traces.search(RARE_ORDER),
    "search, a common word": lambda traces: traces.search("mug"),
    "search, two common words": lambda traces: traces.search("return mug"),
    "search, common words that never meet": lambda traces: traces.search("cancel broken"),
    "search, an unknown word": lambda traces: traces.search("zeppelin"),
}


@dataclass
class Filled:
    traces: TraceStore
    bytes_each: float
    cpu_ms_each: float


def a_turn(chance: random.Random, order: str, at: float) -> Trace:
    """With one earlier turn, two model calls and two tool calls."""
    tool, wording = chance.choice(REQUESTS)
    text = wording.format(item=chance.choice(ITEMS), order=order)
    lines = [
        {"item_id": str(chance.randrange(10**10)), "name": name, "price": f"${chance.uniform(5, 300):.2f}"}
        for name in chance.sample(ITEMS, 4)
    ]
    result = json.dumps({"status": "ok", "result": {"order_id": order, "items": lines}})
    call = {"arguments": json.dumps({"order_id": order}), "result": result, "order_id": order}
    usage = {"stage": "decide", "input_tokens": 2400, "output_tokens": 60, "cost": "0.0012"}
    answer = f"Order {order} was delivered to [ADDRESS_1] on {chance.randint(1, 28)} May, and paid by card."
    steps = [
        Step(kind="memory", name="read conversation", at=at, data={"turns": 1}),
        Step(kind="tool", name="get_order", at=at, data=call),
        Step(kind="model", name="a-model", at=at, data=usage),
        Step(kind="tool", name=tool, at=at, data=call),
        Step(kind="model", name="a-model", at=at, data=usage | {"text": answer}),
        Step(kind="evidence", name="reply", at=at),
        Step(kind="memory", name="write conversation", at=at, data={"turns": 2}),
    ]
    history = [{"role": "staff", "text": order}, {"role": "tool", "text": result}]
    trace = Trace(
        id=chance.randbytes(6).hex(),
        kind="message",
        status="answered",
        at=at,
        conversation=f"C0SUPPORT:{at:.6f}",
        channel="C0SUPPORT",
        user=f"U{chance.randrange(40)}",
        input=text,
        output=answer,
        steps=steps,
        scene={"message": text, "history": history},
    )
    summed_up(trace)
    return trace


async def filled(stack: AsyncExitStack, count: int) -> Filled:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    url = await stack.enter_async_context(embedded_redis(folder, print))
    redis = await stack.enter_async_context(open_redis(url))
    limits = Retention(max_traces=count)
    traces = TraceStore(redis, await open_keyring(redis, "a secret for this benchmark"), lambda: limits)
    chance, start, empty, cpu = random.Random(count), time.time() - SPREAD_SECONDS, await _used(redis), 0.0
    for first in range(0, count, AT_ONCE):
        numbers = range(first, min(count, first + AT_ONCE))
        orders = [RARE_ORDER if n < 3 else f"#W{chance.randrange(10**6, 10**7)}" for n in numbers]
        times = [start + SPREAD_SECONDS * n / count for n in numbers]
        saving = [
            traces.save(a_turn(chance, order, at), [subjects.order(order)])
            for order, at in zip(orders, times, strict=True)
        ]
        cpu -= time.process_time()
        await asyncio.gather(*saving)
        cpu += time.process_time()
    assert await traces.count() == count
    assert len((await traces.search(RARE_ORDER)).items) == 3
    return Filled(traces, (await _used(redis) - empty) / count, cpu * 1000 / count)


async def _used(redis: Redis) -> int:
    return int((await redis.info("memory"))["used_memory"])


async def main(small: int, large: int) -> bool:
    async with AsyncExitStack() as stack:
        stores = [await filled(stack, count) for count in (small, large)]
        print(f"{'median of ' + str(ROUNDS):<38}{small:>10,}{large:>10,}{'ratio':>8}")
        ratios = []
        for name, ask in QUESTIONS.items():
            times: list[list[float]] = [[], []]
            for _ in range(ROUNDS):
                for store, taken in zip(stores, times, strict=True):
                    started = time.perf_counter()
                    await ask(store.traces)
                    taken.append((time.perf_counter() - started) * 1000)
            few, many = map(statistics.median, times)
            ratios.append(many / few)
            print(f"{name:<38}{few:>7.2f} ms{many:>7.2f} ms{many / few:>8.2f}")
        print(f"A trace takes {stores[1].bytes_each / 1000:.1f} kB in Redis.")
        print(f"Storing it takes {stores[1].cpu_ms_each:.2f} ms of the worker's CPU.")
        return max(ratios) < 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=100_000)
    options = parser.parse_args()
    sys.exit(0 if asyncio.run(main(options.small, options.large)) else "The large store is too slow.")
