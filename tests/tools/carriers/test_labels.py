import asyncio
from urllib.parse import urlsplit

import httpx
import pytest
from aiohttp import web

from bot.admin.checks.connectors import check_labels
from bot.app.labels import serve_labels
from bot.app.web import listening
from tests.support.counter import HOME, order
from tests.support.process import running, status_of
from tools import ShopNeedsFix
from tools.carriers.karrio import Karrio
from tools.carriers.labelled_shop import LabelledShop
from tools.carriers.settings import KarrioSettings


class Wire(httpx.AsyncHTTPTransport):
    """At the request of this number it fails, before or after Karrio has had it."""

    def __init__(self):
        super().__init__()
        self.fails_at, self.after, self.error, self.is_down = None, False, None, False

    async def handle_async_request(self, request):
        if self.is_down:
            raise httpx.ConnectError("down")
        if self.fails_at is not None:
            self.fails_at -= 1
            if self.fails_at < 0:
                self.fails_at = None
                if self.after:
                    await (await super().handle_async_request(request)).aread()
                raise self.error
        return await super().handle_async_request(request)


@pytest.fixture
async def desk(counter, karrio_api, order_id):
    counter.has(order(order_id=order_id))
    counter.wire = Wire()
    counter.karrio = Karrio(KarrioSettings.load(), counter.wire)
    counter.shop = LabelledShop(counter.shop, counter.karrio)
    yield counter
    await counter.karrio.close()


async def statuses(shipments):
    return [each["status"] for each in await shipments()]


async def test_a_label_is_bought_at_the_click_and_voided_with_its_return(desk, order_id, shipments):
    card = await desk.ok("return_items", order_id=order_id, item_ids=["blue"])
    assert await shipments() == []
    receipt = await desk.shop.apply("action", card.change)
    for again in (
        await desk.shop.apply("action", card.change),
        await desk.shop.find_receipt("action", card.change),
    ):
        assert (again.summary, again.unfinished) == (receipt.summary, False)

    (bought,) = await shipments()
    assert (bought["shipper"]["city"], bought["recipient"]["city"]) == ("Salem", "Portland")
    assert bought["selected_rate"]["total_charge"] == min(each["total_charge"] for each in bought["rates"])
    (shown,) = (await desk.ok("get_order", order_id=order_id)).returns
    assert shown.label == bought["tracking_number"] and shown.label_url in receipt.summary
    assert desk.shop.export_data()["returns"][order_id][0]["label"]["url"] == shown.label_url

    serve_labels(app := web.Application(), desk.karrio)
    async with listening(app, "127.0.0.1", urlsplit(shown.label_url).port), httpx.AsyncClient() as customer:
        assert (await customer.get(shown.label_url)).content.startswith(b"%PDF")
        assert (await customer.get(shown.label_url[:-6] + ".pdf")).status_code == 404
        assert "label is voided" in (await desk.does("cancel_return", order_id=order_id)).summary
        assert (await customer.get(shown.label_url)).status_code == 404

    await desk.does("exchange_items", order_id=order_id, item_ids=["small"], new_item_ids=["large"])
    assert await statuses(shipments) == ["created", "cancelled"]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("request_number", range(3))
async def test_one_label_is_bought_wherever_the_worker_dies(desk, order_id, shipments, request_number, after):
    change = (await desk.ok("return_items", order_id=order_id, item_ids=["blue"])).change
    desk.wire.fails_at, desk.wire.after, desk.wire.error = request_number, after, asyncio.CancelledError()
    with pytest.raises(asyncio.CancelledError):
        await desk.shop.apply("action", change)
    was_bought = await statuses(shipments) == ["created"]
    assert (await desk.shop.find_receipt("action", change)).unfinished != was_bought

    assert "Prepaid label" in (await desk.shop.apply("action", change)).summary
    assert await statuses(shipments) == ["created"]


async def test_a_purchase_whose_answer_is_lost_is_found(desk, order_id, shipments):
    card = await desk.ok("return_items", order_id=order_id, item_ids=["blue"])
    desk.wire.fails_at, desk.wire.after, desk.wire.error = 2, True, httpx.ReadError("cut")
    assert "Prepaid label" in (await desk.approve(card)).summary
    assert await statuses(shipments) == ["created"]


async def test_a_label_that_fails_leaves_the_return_open_and_says_so(desk, order_id, shipments):
    desk.has(order(order_id=order_id, address=HOME | {"country": "Atlantis"}))
    receipt = await desk.does("return_items", order_id=order_id, item_ids=["blue"])
    assert receipt.unfinished and "No label was bought. The return stays open." in receipt.summary
    (shown,) = (await desk.ok("get_order", order_id=order_id)).returns
    assert (shown.is_open, shown.label, await shipments()) == (True, None, [])

    desk.wire.is_down = True
    assert (await desk.ok("get_order", order_id=order_id)).returns[0].label == "could not be looked up"
    receipt = await desk.does("cancel_return", order_id=order_id)
    assert receipt.unfinished and "is called off. Its label may still be valid" in receipt.summary


@pytest.mark.parametrize(
    ("rules", "arguments", "says"),
    [
        ({}, {"label": False}, "the customer pays"),
        ({"prepaid_label": False}, {}, "the customer pays"),
        ({}, {"gift": True}, "buyer's name and address"),
    ],
)
async def test_no_label_is_bought_that_the_card_did_not_show(
    desk, order_id, shipments, rules, arguments, says
):
    desk.follows(returns=rules)
    card = await desk.ok("return_items", order_id=order_id, item_ids=["blue"], **arguments)
    assert says in {row.label: row.value for row in card.details}["Return label"]
    await desk.approve(card)
    assert "label" not in (await desk.does("cancel_return", order_id=order_id)).summary
    assert await shipments() == []


@pytest.mark.long
async def test_the_process_that_faces_the_internet_serves_the_label(desk, office, order_id, tmp_path):
    await desk.does("return_items", order_id=order_id, item_ids=["blue"])
    link = (await desk.ok("get_order", order_id=order_id)).returns[0].label_url
    settings = office.environment(tmp_path / "data")
    settings |= {"PORT": str(urlsplit(link).port), "SLACK_APP_TOKEN": office.slack.app_token}
    ready = link.partition("/labels/")[0] + "/readyz"
    async with running("serve", "--role", "ingress", until=ready, log=tmp_path / "log", **settings):
        assert await status_of(link) == 200


async def test_doctor_names_the_carriers_or_the_fix(karrio_api, monkeypatch):
    assert [each.text async for each in check_labels()] == ["Karrio, with pigeon_post."]
    monkeypatch.setenv("KARRIO_API_KEY", "key_wrong")
    assert [each.text async for each in check_labels()] == ["Karrio refused the key: check KARRIO_API_KEY."]
    monkeypatch.setenv("KARRIO_RETURN_ADDRESS", "the warehouse")
    with pytest.raises(ShopNeedsFix, match="KARRIO_RETURN_ADDRESS is wrong"):
        KarrioSettings.load_if_set()
