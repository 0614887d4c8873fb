import asyncio
from datetime import timedelta

from tests.support.counter import order
from tools import TOOLS, Empty, Failed


async def test_urging_opens_one_ticket_a_day_per_order(counter):
    counter.has(order("pending"))
    counter.follows(shipping={"urge_handling_hours": 4})

    today = await asyncio.gather(*(counter.ok("urge_shipment") for _ in range(5)))
    counter.now += timedelta(days=1)
    tomorrow = await counter.ok("urge_shipment")

    assert {view.ticket_id for view in today} == {"T-1"}
    assert sum(not view.opened_earlier for view in today) == 1
    assert (tomorrow.ticket_id, tomorrow.handling_time) == ("T-2", "within 4 hours")
    assert "Ada" not in repr(counter.helpdesk.list_tickets())


async def test_a_retried_turn_opens_no_second_ticket(counter):
    await counter.ok("create_ticket", subject="Re-route the parcel", order_id="b1001")
    await counter.ok("create_ticket", subject="Parcel needs re-routing", order_id="#B1001")
    counter.request_id = "request-2"
    await counter.ok("create_ticket", subject="Invoice copy")

    assert [each.subject for each in counter.helpdesk.list_tickets()] == [
        "Re-route the parcel",
        "Invoice copy",
    ]
    assert isinstance(await counter.run("create_ticket", subject="Hello", order_id="#B9999"), Empty)


async def test_a_helpdesk_in_trouble_is_not_blamed_on_the_shop(counter):
    (counter.folder / "helpdesk.sqlite3").unlink()

    assert await counter.run("create_ticket", subject="Hi") == Failed(
        "The helpdesk did not answer. The ticket may be there, so look before you ask again.", retryable=True
    )


async def test_a_hand_off_reaches_the_team_or_says_that_there_is_none(counter):
    await counter.ok("hand_off", asked="$50 for the trouble", found="delivered", tried="nothing")
    counter.team.configured = False

    assert "Nobody" in await counter.refused("hand_off", asked="10% off")
    assert counter.team.hand_offs == [("$50 for the trouble", "delivered", "nothing")]


def test_all_text_that_reaches_a_ticket_is_marked_for_scrubbing():
    for tool in (TOOLS["urge_shipment"], TOOLS["create_ticket"]):
        assert set(tool.parameters["properties"]) - tool.free_text <= {"order_id"}
