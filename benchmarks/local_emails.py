"""What the guided driver makes of customers' emails that ask for several things, on the sample shop.

    python -m benchmarks.local_emails [FILE] [--embedder-only | --no-models] [--shortcut]
    python -m benchmarks.local_emails --orders

FILE is TOML, like benchmarks/local_messages/emails.toml. A request is a tool (`a|b`: either), an order id,
and words that its card must show. A card that fits no request, or has another of the order's products, is
wrong. A request with neither card nor form is printed with the reply, for a person to read.
"""

import argparse
import asyncio
import tempfile
import tomllib
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.local_desk import open_desk
from benchmarks.local_model import quiet
from bot.local.model import local_model
from bot.ml.embedding import Embedder
from bot.privacy.detection.detector import Detector
from tools import sample_shop

ORDERS = sample_shop(datetime.now(UTC).date())["orders"]


def is_for(request, tool, subject):
    tools, order_id, *_ = request.split()
    return tool in tools.split("|") and subject in (order_id, ORDERS[order_id]["user_id"])


def is_its_card(request, call):
    proposal = call.proposal
    if not is_for(request, call.tool, proposal.order_id or proposal.customer.id):
        return False
    _, order_id, *words = request.lower().split()
    shown = " ".join(f"{row.before} {row.value}" for row in proposal.details).lower()
    names = [item["name"].lower() for item in ORDERS[order_id.upper()]["items"]]
    unasked = [name for name in names if name in shown and not any(word in name for word in words)]
    return all(word in shown for word in words) and not (unasked and "item_ids" in call.arguments)


def judged(requests, outcome):
    """Each request's fate, and the cards that nobody asked for."""

    def fate(request):
        if any(is_its_card(request, call) for call in outcome.proposed):
            return "card"
        if any(is_for(request, *form.split()[:2]) for form in outcome.forms):
            return "form"
        return "words" if outcome.text else "unsaid"

    wrong = [call for call in outcome.proposed if not any(is_its_card(each, call) for each in requests)]
    return [fate(request) for request in requests], wrong


async def score(emails, model, shortcut):
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        async with open_desk(model, Detector(quiet), Path(folder)) as new_thread:
            for email in emails:
                text = email["text"].strip()
                quoted = "\n".join(f"> {line}" for line in text.splitlines())
                outcome = await new_thread().says(quoted if shortcut else f"handle this:\n{text}")
                fates, wrong = judged(email["requests"], outcome)
                is_whole = set(fates) <= {"card", "form"}
                tally.update(fates, whole=is_whole, wrong=len(wrong))
                if wrong or not is_whole:
                    print(f"{text!r}\n  {dict(zip(email['requests'], fates, strict=True))}")
                    print(f"  wrong: {[(call.tool, call.arguments) for call in wrong]}")
                    print(f"  forms: {outcome.forms}\n  reply: {outcome.text!r}", flush=True)
    print(
        f"a card or form for every request: {tally['whole']} of {len(emails)}; wrong cards: {tally['wrong']}"
    )
    print("requests:", ", ".join(f"{tally[each]} {each}" for each in ("card", "form", "words", "unsaid")))


def print_orders():
    for order_id, order in ORDERS.items():
        items = [f"{item['name']} ({', '.join(item['options'].values())})" for item in order["items"]]
        facts = {
            name: order[name] for name in ("placed_at", "on_hold", "disputed", "gift") if order.get(name)
        }
        print(order_id, order["status"], order["user_id"], facts, "; ".join(items))


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).parent / "local_messages/emails.toml"
    )
    parser.add_argument("--orders", action="store_true", help="print the sample shop's orders")
    parser.add_argument("--embedder-only", action="store_true", help="as while the language model loads")
    parser.add_argument("--no-models", action="store_true", help="as while the embedding model loads")
    parser.add_argument("--shortcut", action="store_true", help='as "Ask Countersign" sends a message')
    options = parser.parse_args()
    if options.orders:
        return print_orders()
    emails = tomllib.loads(options.file.read_text("utf-8"))["email"]
    model = local_model("local", Embedder(quiet), quiet)
    try:
        if options.embedder_only or options.no_models:
            await model.learn_examples(by_meaning=options.embedder_only)
        else:
            await model.start()
        await score(emails, model, options.shortcut)
    finally:
        await model.close()


if __name__ == "__main__":
    asyncio.run(main())
