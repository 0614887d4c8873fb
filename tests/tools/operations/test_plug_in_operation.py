"""The example plug-in's own operation, found by its entry point, from a Slack message through the click."""

import asyncio
import tomllib
from importlib import import_module

import pytest
from aiohttp.test_utils import TestServer as Server

from bot.config.policy import load_policy
from bot.runtime.errors import SetupError
from tests.support.data import ROOT
from tests.support.office import AGENT, COLLEAGUE, LEAD
from tests.support.plug_in import uninstall_example
from tools import Address

EXAMPLE = ROOT / "examples" / "own-shop"
MONTHLY, ONE_OFF = "#10001", "#10002"


def install(site, **modules):
    (info := site / "plug_in-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: plug-in\nVersion: 1\n")
    lines = (f"{name} = {module}" for name, module in modules.items())
    (info / "entry_points.txt").write_text("\n".join(["[countersign.operations]", *lines]))
    return info


@pytest.fixture
def installed(tmp_path, monkeypatch):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    info = install(tmp_path / "site", **project["entry-points"]["countersign.operations"])
    for folder in (info.parent, EXAMPLE, EXAMPLE / "tests"):
        monkeypatch.syspath_prepend(folder)
    yield info
    uninstall_example()


@pytest.fixture
def backend(installed):
    system = import_module("backend").Backend()
    customer = {"id": "c1", "name": "Ada Okafor", "email": "ada@example.com"}
    line = {"sku": "beans", "product_id": "p1", "name": "Coffee", "options": {}, "paid_each": 1800}
    order = {
        "customer_id": "c1",
        "customer": customer,
        "address": Address(address1="1 Mill Lane", city="Leeds", country="GB").model_dump(),
        "lines": [line | {"quantity": 1, "delivered": 1}],
        "paid": 1800,
        "refunded": 0,
        "cancelled": False,
        "tracking": ["771234"],
        "placed_at": "2026-03-01T09:00:00Z",
    }
    system.tables["customers"].append(customer)
    system.tables["orders"] += [
        order | {"number": "10001", "next_delivery": "2026-04-01"},
        order | {"number": "10002"},
    ]
    return system


@pytest.fixture
async def shop(backend):
    own_shop = import_module("own_shop")
    async with Server(backend.app) as server:
        opened = own_shop.OwnShop(
            own_shop.Settings(url=str(server.make_url("/")), key=import_module("backend").KEY)
        )
        yield opened
        await opened.close()


def skipped(backend):
    return [each["delivery"] for each in backend.find("commands", do="skip")]


async def skipping(desk):
    return await desk.proposes("skip_delivery", "skip the next delivery", order_id=MONTHLY)


async def test_a_skip_waits_for_its_approver_and_happens_once(desk, bots, backend):
    bots.set_policy(
        f'[approvals.actions.skip_delivery]\nself_approval_limit = 0\napprovers = ["{COLLEAGUE}"]'
    )
    thread = await skipping(desk)
    assert "Skip the next delivery" in thread.card.all_text and "2026-04-01" in thread.card.all_text

    for user in (AGENT, LEAD):
        await desk.clicks(user, thread.card)
    assert skipped(backend) == []

    await bots.restart()
    await asyncio.gather(desk.clicks(COLLEAGUE, thread.card), desk.clicks(COLLEAGUE, thread.card))

    assert skipped(backend) == ["2026-04-01"]
    assert "is skipped" in thread.card.all_text
    trail = [entry async for _, entry in bots.stores.audit.entries()]
    assert [entry.tool for entry in trail if entry.event == "executed"] == ["skip_delivery"]


async def test_only_a_subscription_has_the_button_and_its_form_can_be_edited(desk, bots, backend):
    assert "Skip next delivery" not in str((await desk.asks(ONE_OFF)).replies[-1].all_buttons)
    thread = await desk.asks(MONTHLY)
    await desk.presses(AGENT, thread.replies[-1], "Skip next delivery")
    await desk.submits(AGENT, reason="away, card 4111 1111 1111 1111")
    assert "away" in thread.card.all_text and "4111" not in thread.card.all_text

    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, reason="has plenty left")
    assert "has plenty left" in thread.card.all_text
    await desk.clicks(LEAD, thread.card)
    assert skipped(backend) == ["2026-04-01"]

    bots.set_policy("[rules.states]\nskip_delivery = []")
    assert "Skip next delivery" not in str((await desk.asks(MONTHLY)).replies[-1].all_buttons)


async def test_a_card_whose_plug_in_is_gone_is_refused(desk, bots, backend, installed):
    thread = await skipping(desk)
    (installed / "entry_points.txt").unlink()
    uninstall_example()
    await bots.restart()

    await desk.clicks(LEAD, thread.card)

    assert "no longer offer this operation" in thread.card.all_text
    assert skipped(backend) == []


def test_the_settings_may_name_it_before_the_shop_is_opened(installed, tmp_path):
    (path := tmp_path / "rules.toml").write_text('[rules.states]\nskip_delivery = ["delivered"]')
    assert load_policy(path).rules.states["skip_delivery"] == ("delivered",)

    path.write_text('[rules.states]\nskip_delivery = ["soon"]')
    with pytest.raises(SetupError, match=r"rules\.states\.skip_delivery"):
        load_policy(path)


def test_a_plug_in_that_cannot_be_loaded_is_named(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install(tmp_path / "site", broken="no_such_module").parent)
    with pytest.raises(SetupError, match="plug-in broken cannot be loaded: No module named"):
        load_policy(tmp_path / "none.toml")
