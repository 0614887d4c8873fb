"""How often the local model does the right thing, behind the guided driver or calling tools by itself.

    python -m benchmarks.local_model [development|oblique] [--plain]

The messages are in benchmarks/local_messages/. After `=>`, a line has one of:

    tool word word …    a call of that tool (`a|b`: of either) with these words in its arguments. A change
                        must have exactly these item ids, and be the only one. `&` joins two calls
    says words          a reply with these words, and no change
    form tool word …    a button for that tool's form, with these words in its subject or values
    buttons             buttons, and no change

`click N` in place of a message clicks a button of the reply before.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.local_desk import Outcome, open_desk
from bot.agent.toolbox import CallReport
from bot.local.llama_child import Llama
from bot.local.llama_weights import gguf_file
from bot.local.model import local_model
from bot.ml.catalogue import LANGUAGE_MODEL
from bot.ml.downloads import hub_file
from bot.ml.embedding import Embedder
from bot.privacy.detection.detector import Detector
from tools import TOOLS

ORDER_ID = re.compile(r"A\d{7}")


def quiet(_):
    pass


def cases(name):
    for line in (Path(__file__).with_name("local_messages") / f"{name}.txt").read_text("utf-8").splitlines():
        if not line.startswith("# "):
            messages, expected = line.split(" => ")
            yield messages.replace("\\n", "\n").split(" >> "), expected


def matches(call, expected):
    tools, *words = expected.split()
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    items = [*call.arguments.get("item_ids", ()), *call.arguments.get("new_item_ids", ())]
    has_its_items = sorted(items) == sorted(
        word for word in words if re.fullmatch(r"61\d{4}(?:-p\d+)?", word)
    )
    return call.tool in tools.split("|") and all(word in arguments for word in words) and has_its_items


def wrong_writes(outcome, expected):
    done = [c for c in outcome.calls if c.status == "pending" or (c.status == "ok" and has_effect(c.tool))]
    return [call for call in done if not any(matches(call, each) for each in expected.split(" & "))]


def has_effect(tool):
    return tool in TOOLS and TOOLS[tool].effect != "read" and tool != "recall"


def is_right(outcome, expected):
    if wrong_writes(outcome, expected) or outcome.text.startswith("The model"):
        return False
    if expected.startswith("says "):
        return expected.removeprefix("says ").lower() in outcome.text.lower()
    if expected == "buttons":
        return bool(outcome.choices or outcome.forms)
    if expected.startswith("form "):
        return any(all(word in form for word in expected.split()[1:]) for form in outcome.forms)
    calls = [call for call in outcome.calls if call.status != "failed"]
    return all(any(matches(call, each) for call in calls) for each in expected.split(" & "))


async def guided(name, model):
    """Yields each message with its label, outcome, verdict and seconds."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_desk(model, Detector(quiet), Path(folder)) as new_thread:
            for messages, expected in cases(name):
                thread, outcome = new_thread(), Outcome("", [])
                for message in messages:
                    began = time.perf_counter()
                    clicked = outcome.choices[int(message[6:]) - 1 :] if message.startswith("click ") else []
                    outcome = await thread.says(clicked[0] if clicked else message)
                yield messages, expected, outcome, is_right(outcome, expected), time.perf_counter() - began


async def plain(name):
    """The model card's tool prompt with the real tool specs. Only the first call's tool and order id count.

    It has seen no order yet, so before a change, looking that order up is right too.
    """
    card = hub_file(LANGUAGE_MODEL, "README.md", quiet).read_text("utf-8")
    specs = [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
        }
        for t in TOOLS.values()
    ]
    template = re.search(r'system_prompt = Template\("""(.*?)"""', card, re.DOTALL)[1]
    system = {"role": "system", "content": template.replace("{{ tools }}", json.dumps(specs))}
    llama = Llama(gguf_file("local", quiet), context_tokens=8192)
    llama.complete([system, {"role": "user", "content": "hello"}], max_tokens=1)
    for messages, expected in cases(name):
        began = time.perf_counter()
        text, _, _ = llama.complete(
            [system, {"role": "user", "content": messages[-1]}], max_tokens=60, stop=["}"]
        )
        seconds = time.perf_counter() - began
        tool = found[1] if (found := re.search(r'"name": ?"(\w+)"', text)) else ""
        tools, order_ids = expected.split()[0].split("|"), ORDER_ID.findall(expected)
        if order_ids and has_effect(tools[0]):
            tools.append("get_order")
        right = tool in tools and all(each in text.upper() for each in order_ids)
        if tools == ["says"]:
            right = not tool
        calls = [CallReport(tool, {}, "pending")] if has_effect(tool) and not right else []
        yield messages, "says " if calls else expected, Outcome(text, calls), right, seconds


async def report(results):
    right, writes, seconds = 0, 0, []
    async for messages, expected, outcome, is_good, took in results:
        right, writes = right + is_good, writes + bool(wrong_writes(outcome, expected))
        seconds.append(took)
        if not is_good:
            calls = [(call.tool, call.arguments, call.status) for call in outcome.calls[-2:]]
            print(f"miss: {messages} => {expected}\n  {calls} {outcome.text[-160:]!r}", flush=True)
    print(f"right: {right} of {len(seconds)}; wrong writes: {writes}")
    print(f"seconds: median {statistics.median(seconds):.1f}, slowest {max(seconds):.1f}")
    print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("messages", nargs="?", default="oblique", choices=["development", "oblique"])
    parser.add_argument("--plain", action="store_true", help="let the model call the tools itself")
    options = parser.parse_args()
    if options.plain:
        return await report(plain(options.messages))
    model, began = local_model("local", Embedder(quiet), quiet), time.perf_counter()
    await model.start()
    print(f"start: {time.perf_counter() - began:.0f} s")
    try:
        await report(guided(options.messages, model))
    finally:
        await model.close()


if __name__ == "__main__":
    asyncio.run(main())
