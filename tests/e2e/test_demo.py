"""`countersign demo` in Chromium, as a newcomer would use it."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.async_api import expect

from bot.config.settings import load_settings
from bot.demo.run import demo_settings
from bot.evals.idle import eventually
from bot.fake_slack import Workspace
from tests.support.browser import open_workspace
from tests.support.office import SECRET, free_port
from tests.support.process import countersign, running, status_of
from tools.shops.sample import SUGGESTIONS
from tools.values.order_ids import find_order_ids

RETURN, _, CANCEL, MOVE, *_ = SUGGESTIONS
RETURNED, CANCELLED, MOVED = (find_order_ids(text)[0] for text in (RETURN, CANCEL, MOVE))
SLOW = 120_000


async def decide(view, button, outcome):
    await expect(view.button(button)).to_be_visible(timeout=SLOW)
    await view.button(button).click()
    await expect(view.thread).to_contain_text(outcome, timeout=20_000)


async def shows(view, path, text):
    return text in await (await view.page.request.get(urljoin(view.page.url, path))).text()


async def tell_the_story(view):
    await view.ask(RETURN)
    await decide(view, "approval_approve", "Only an approver can confirm it")
    await view.become("U0LEAD")
    await decide(view, "approval_approve", "Approved by")

    trace = await view.thread.get_by_test_id("trace-link").first.get_attribute("href")
    await eventually(lambda: shows(view, trace, RETURNED))

    await view.become("U0AGENT")
    await view.ask(CANCEL)
    await decide(view, "approval_approve", "Approved by")

    await view.ask(MOVE)
    await decide(view, "approval_approve", "Approved by")
    await view.reply("actually, cancel that order, it is no longer needed")
    await decide(view, "approval_reject", "Rejected")

    await expect(await view.shop_row(RETURNED)).to_contain_text(re.compile("return requested", re.IGNORECASE))
    await expect(await view.shop_row(CANCELLED)).to_contain_text(re.compile("cancelled", re.IGNORECASE))
    await expect(await view.shop_row(MOVED)).to_contain_text(
        re.compile("pending.*48 Juniper Lane", re.IGNORECASE)
    )
    order = json.loads((await countersign("shop", "export", COUNTERSIGN_SHOP="builtin"))[1])["orders"][
        RETURNED
    ]
    assert [item["name"] for item in order["items"] if item["item_id"] in order["return_items"]] == [
        "Headphones"
    ]


async def answer_a_ticket(view):
    await view.open("helpdesk")
    await expect(view.page.get_by_test_id("ticket-text")).to_have_value(re.compile("Field Watch"))
    await view.page.get_by_test_id("ticket-send").click()
    await expect(view.thread).to_contain_text("Reply on ticket", timeout=SLOW)
    await view.button("approval_approve").click()
    await view.open("helpdesk")
    await expect(view.page.get_by_test_id("ticket")).to_contain_text(
        re.compile(f"solved.*A return is open for order {RETURNED}", re.DOTALL), timeout=20_000
    )


async def run_the_demo(tmp_path, **environment):
    port = free_port()
    url = f"http://127.0.0.1:{port}/"

    async def warm():
        return await status_of(f"{url}readyz") == 200

    demo = running(
        "demo", "--port", str(port), "--no-browser", until=url, log=tmp_path / "log", **environment
    )
    async with demo as process, open_workspace(url) as view:
        await view.send(f"/cs order {RETURNED}")
        await expect(view.bot_messages.last).to_contain_text("Headphones", timeout=SLOW)
        await eventually(warm, 600)
        await tell_the_story(view)
        await answer_a_ticket(view)
    assert process.returncode == 0


@asynccontextmanager
async def real_systems(folder):
    """Settings as a real installation has them. Each leads to one listener, which notes who comes."""
    knocks = []

    def note(reader, writer):
        knocks.append(writer)
        writer.close()

    async with await asyncio.start_server(note, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        (folder / ".env").write_text(
            f"SLACK_API_URL=http://{address}\nREDIS_URL=redis://{address}\nCOUNTERSIGN_STAFF=U0REAL\n"
            f"COUNTERSIGN_SHOP=medusa\nMEDUSA_URL=http://{address}\nMEDUSA_API_KEY=sk_real\n"
            f"COUNTERSIGN_HELPDESK=zendesk\nZENDESK_URL=http://{address}\n"
            "ZENDESK_EMAIL=bot@example.com\nZENDESK_API_TOKEN=real\n"
        )
        (folder / "countersign.toml").write_text(
            f"[mcp.points]\nurl = 'http://{address}'\ntools = ['balance']"
        )
        yield knocks


async def test_the_story_on_a_configured_model(office, tmp_path):
    def return_the(name, request):
        items = json.loads(request["messages"][-1]["content"])["result"]["items"]
        ids = [item["item_id"] for item in items if item["name"] == name]
        return office.model.calling(("return_items", {"order_id": RETURNED, "item_ids": ids}))

    office.model.will_call("get_order", order_id=RETURNED).will(partial(return_the, "Headphones")).will_say(
        ""
    )
    office.model.will_propose("cancel_order", order_id=CANCELLED, reason="ordered by mistake")
    office.model.will_propose("change_order_address", order_id=MOVED, address="[ADDRESS_1]")
    office.model.will_propose("cancel_order", order_id=MOVED, reason="no longer needed")
    office.model.will(partial(return_the, "Field Watch"))
    office.model.will_propose("send_reply", text=f"A return is open for order {RETURNED}.", solve=True)
    async with real_systems(tmp_path) as knocks:
        await run_the_demo(tmp_path, COUNTERSIGN_MODEL="scripted", COUNTERSIGN_MODEL_URL=f"{office.url}/v1")
    assert knocks == []


@pytest.mark.parametrize(
    "env_file", ["COUNTERSIGN_DATA_DIR=real", "COUNTERSIGN_DATA_DIR=real\nSLACK_BOT_TOKEN=xoxb-real"]
)
def test_the_folder_of_a_real_installation_is_left_alone(tmp_path, monkeypatch, env_file):
    (tmp_path / ".env").write_text(f"{env_file}\nCOUNTERSIGN_SECRET={SECRET}")
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", "real" if "xoxb" in env_file else "")
    settings = demo_settings(load_settings(), Workspace([], []), "http://127.0.0.1:3000/")
    assert (settings.data_dir, settings.secret) == (Path("real/demo"), None)


@pytest.mark.long
@pytest.mark.timeout(900)
async def test_the_story_on_the_real_local_model(tmp_path):
    await run_the_demo(tmp_path)
