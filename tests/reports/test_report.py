"""One set of figures, wherever it is asked for."""

import asyncio
import csv
import io
import json
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from bot.approvals.audit import AuditEntry
from bot.cli import app
from bot.reports.export import as_json
from bot.reports.period import between, period_in
from tests.support.office import AGENT, LEAD
from tests.support.small_shop import (
    ALSO_PENDING,
    CUSTOMER,
    DELIVERED,
    EMAIL,
    HEADPHONES,
    MUG,
    PENDING,
    VISA,
    small_shop,
)
from tools import Refusal
from tools.model.changes import Movement


async def done(desk, tool, text=None, **arguments):
    thread = await desk.proposes(tool, text, **arguments)
    await desk.clicks(LEAD, thread.card)


async def figures(bots, since="2020-01-01", until=None, zone="UTC"):
    return as_json(await bots.stores.reporter.report(between(since, until, ZoneInfo(zone))), {})


async def countersign_report(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, ["report", *arguments])


async def test_slack_the_console_and_the_command_line_agree(desk, bots, console, monkeypatch):
    monkeypatch.setattr("bot.cli.report.configure_logs", lambda _level: None)
    await done(desk, "return_items", order_id=DELIVERED, item_ids=[HEADPHONES], reason="damaged")
    assert (await figures(bots))["refunded"] == "0.00"
    await done(desk, "complete_return", order_id=DELIVERED)
    await done(desk, "cancel_order", order_id=ALSO_PENDING, reason="no longer needed")
    await done(
        desk, "refund_amount", "refund $5", order_id=DELIVERED, amount=5, reason=f"=late, says {EMAIL}"
    )

    in_slack, page = await desk.commands("/cs report this week", LEAD), await console.reads("/report")
    printed = json.loads((await countersign_report("--json")).stdout)
    rows = list(csv.DictReader(io.StringIO((await countersign_report("--csv")).stdout)))

    assert (printed["refunded"], printed["charged"], printed["cases_finished"]) == ("293.00", "0.00", 4)
    products = {each["name"]: each["refunded"] for each in printed["by_product"]}
    assert products == {"Headphones": "249.00", "T-Shirt": "25.00", "Mug": "14.00", "no one product": "5.00"}
    for shown in (in_slack, page, (await countersign_report()).stdout):
        assert all(each in shown for each in ("$293.00", "damaged", "$249.00")) and EMAIL not in shown
    assert "$293.00" in (await desk.opens_home(LEAD)).all_text
    assert [(each["amount"], each["reason"]) for each in rows] == [
        ("-249.00", "damaged"),
        ("-39.00", "no longer needed"),
        ("-5.00", "'=late, says [EMAIL_1]"),
    ]
    names = await bots.running[0].services.api.read("users.info", user=LEAD)
    assert {each["approved_by"] for each in rows} == {names["user"]["real_name"]}
    assert (
        list(csv.DictReader(io.StringIO((await console.get("/report.csv")).content.decode("utf-8-sig"))))
        == rows
    )
    assert "<rect" in (await console.get("/report", since="2025-01-01")).text
    assert (await console.get("/report", since="soon")).status_code == 400
    assert (await countersign_report("--since", "2026-02-30")).exit_code == 2


async def test_only_approvers_learn_the_figures(desk):
    await done(desk, "cancel_order", order_id=PENDING, reason="no longer needed")
    assert set((await desk.commands("/cs report", AGENT)).splitlines()) == {"Reports are for approvers."}

    for user in (AGENT, LEAD):
        desk.model.will_call("get_report", period="this week")
        desk.model.will_say("We refunded $60.00 this week." if user == LEAD else "I can't say.")
        thread = await desk.asks("How much did we refund this week?", user)
        assert ("$60.00" in desk.model.last_prompt) == ("$60.00" in thread.answer) == (user == LEAD)


async def test_a_batch_counts_each_order_once_and_erasure_keeps_the_money(desk, bots):
    desk.model.will_call("cancel_order", order_id=[PENDING, ALSO_PENDING], reason="no longer needed")
    desk.model.will_say("The card is ready.")
    await desk.clicks(LEAD, (await desk.asks(f"cancel {PENDING} and {ALSO_PENDING}")).card)
    keys = bots.stores.approvals.keys
    await keys.destroy(keys.reference(CUSTOMER))

    report = await figures(bots)

    assert (report["refunded"], report["cases_finished"], report["cards"]["prepared"]) == ("99.00", 2, 2)
    assert [(each["name"], each["refunded"]) for each in report["by_reason"]] == [("not known", "99.00")]


async def test_the_part_of_a_refund_that_is_paid_by_hand_stands_apart_until_it_is_paid(desk, bots, shop):
    data = small_shop()
    data["users"][CUSTOMER]["payment_methods"]["cash"] = {"source": "cash", "id": "cash", "manual": True}
    data["orders"][PENDING]["payment_history"] = [
        {"transaction_type": "payment", "amount": amount, "payment_method_id": method}
        for method, amount in ((VISA, 45), ("cash", 15))
    ]
    shop.real.import_data(data, replace=True)
    await done(desk, "cancel_order", order_id=PENDING, reason="no longer needed")

    report = await figures(bots)

    assert (report["refunded"], report["refund_by_hand"], report["cases_finished"]) == ("45.00", "15.00", 0)

    home = await desk.opens_home(AGENT)
    assert "A refund of $15.00 must be paid by hand" in home.all_text
    value = home.buttons["desk_follow_up"]["value"]
    await asyncio.gather(*(desk.slack.click(AGENT, home, "desk_follow_up", value=value) for _ in "12"))
    await desk.settled()
    report = await figures(bots)

    assert (report["refunded"], report["refund_by_hand"], report["cases_finished"]) == ("60.00", "0.00", 1)
    assert [(each["name"], each["refunded"]) for each in report["by_reason"]] == [
        ("no longer needed", "60.00")
    ]
    assert "To follow up" not in home.all_text and await bots.stores.audit.verify()


@pytest.mark.parametrize(
    ("ending", "status", "on_the_second_day"),
    [("refund_settled", "settled", "20.00"), ("refund_failed", "failed", "0.00")],
)
async def test_a_refund_counts_on_the_day_that_it_settles(bots, ending, status, on_the_second_day):
    async def happens(day, event, status):
        at = datetime(2026, 3, day, 12, tzinfo=ZoneInfo("UTC")).timestamp()
        moved = (Movement(kind="refunded", amount=Decimal(20), status=status),)
        entry = AuditEntry(
            at=at, event=event, trace_id="", card="a", customer="", currency="USD", movements=moved
        )
        await bots.stores.audit.append(entry, event)

    await happens(2, "executed", "sent")
    assert (await figures(bots, "2026-03-02", "2026-03-02"))["refund_pending"] == "20.00"
    await happens(9, ending, status)

    days = [await figures(bots, day, day) for day in ("2026-03-02", "2026-03-09")] + [await figures(bots)]
    assert [each["refunded"] for each in days] == ["0.00", on_the_second_day, on_the_second_day]
    assert {each["refund_pending"] for each in days} == {"0.00"}


async def test_days_are_the_shops_and_currencies_stay_apart(bots):
    for at, amount, currency in (
        ("03-07T23:59", 1, "USD"),
        ("03-08T23:30", 20, "USD"),
        ("03-08T23:40", 300, "JPY"),
        ("03-09T00:00", 4000, "USD"),
    ):
        entry = AuditEntry(
            at=datetime.fromisoformat(f"2026-{at}").replace(tzinfo=ZoneInfo("America/Chicago")).timestamp(),
            event="executed",
            trace_id=at,
            card=at,
            customer="",
            currency=currency,
            movements=(Movement(kind="refunded", amount=Decimal(amount), status="settled"),),
        )
        await bots.stores.audit.append(entry, at)

    report = await figures(bots, "2026-03-08", "2026-03-08", "America/Chicago")

    assert (report["refunded"], report["other_currencies"]["JPY"]["refunded"]) == ("20.00", "300")


async def test_entries_without_movements_count_only_what_is_certain(desk, bots, monkeypatch):
    monkeypatch.setattr("bot.approvals.execution.new_movements", lambda *_: None)
    await done(desk, "cancel_order", order_id=PENDING, reason="no longer needed")
    await done(desk, "return_items", order_id=DELIVERED, item_ids=[MUG])
    await done(desk, "complete_return", order_id=DELIVERED)
    await done(
        desk,
        "change_order_items",
        order_id=ALSO_PENDING,
        item_ids=["7000000044"],
        new_item_ids=["7000000045"],
    )

    report = await figures(bots)

    assert (report["refunded"], report["charged"], len(report["not_counted"])) == ("74.00", "0.00", 1)
    assert "Not counted: 1 change" in await desk.commands("/cs report", LEAD)


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("", 1),
        ("Last  week", 7),
        ("上周", 7),
        ("last 30 days", 30),
        ("2026/3/1 to 2026-03-31", 31),
        ("on returns", None),
    ],
)
def test_periods_as_people_type_them(words, days):
    period = period_in(words, ZoneInfo("UTC"))
    assert (period and (period.until - period.since).days + 1) == days


@pytest.mark.parametrize("words", ["2026-13-01", "2026-03-02 2026-03-01", "9999-12-31"])
def test_a_period_that_cannot_be_is_refused(words):
    with pytest.raises(Refusal):
        period_in(words, ZoneInfo("UTC"))


@pytest.mark.parametrize(
    "day",
    [
        "2026-03-01",
        " 2026/3/1 ",
        "20260301",
        "1 March 2026",
        "Mar 1st, 2026",
        "2026年3月1日",
        "2026\u201303\u201301",
    ],
)
def test_a_day_as_people_write_it(day):
    assert str(between(day, day, ZoneInfo("UTC"))) == "2026-03-01 (UTC)"


def test_yesterday_is_a_day():
    assert between("Yesterday", "yesterday", ZoneInfo("UTC")) == period_in("yesterday", ZoneInfo("UTC"))


@pytest.mark.parametrize("day", ["03/04/2026", "01.03.26", "2026-03", "2026111", "March 2026", "-"])
def test_a_day_that_could_be_several_is_refused_by_name(day):
    with pytest.raises(Refusal) as refusal:
        between(day, None, ZoneInfo("UTC"))
    assert day in refusal.value.reason
