import json
import time
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.evidence import needs_status, objection
from bot.memory.records import BotMessage, Facts, Note, StaffMessage, SummaryLine, ToolMessage
from tests.evidence.evidence_scenes import card_outcome, corpus, set_up

ASKED = [StaffMessage(text="any news on #W1000002?")]


def check(reply, seen=ASKED, facts=None, **more):
    return objection(reply, seen, facts or Facts(), card_waits=False, **more)


def result(tool, value):
    return ToolMessage(call_id="1", name=tool, text=json.dumps({"status": "ok", "result": value}))


@pytest.mark.parametrize(
    "reply", ["The parcel is on its way.", "It has shipped.", "Status: cancelled", "已签收。"]
)
def test_a_stated_status_asks_for_a_fresh_read(reply):
    assert needs_status(reply)


@pytest.mark.parametrize(
    "reply",
    ["The total is $5.", "Has it shipped?", "Only pending orders can be cancelled.", "The card is pending."],
)
def test_other_replies_cost_no_read(reply):
    assert not needs_status(reply)


def test_a_fresh_read_overrules_this_turns_result():
    seen = [*ASKED, result("get_order", {"order_id": "#W1000002", "status": "pending"})]
    assert check("It is cancelled.", seen)
    assert check("It is pending.", seen) is None
    assert check("It is pending.", seen, statuses={"#W1000002": "cancelled"})
    assert check("It is cancelled.", seen, statuses={"w1000002": "cancelled"}) is None


def test_the_briefing_is_evidence_for_values_but_not_for_links_or_events():
    briefing = 'Today is 2026-03-20. {"on": "2026-01-05", "text": "got $15 credit, see a.example/x"}'
    more = {"briefing": briefing, "today": date(2026, 3, 20)}
    assert check("A note of January 5 mentions $15.", **more) is None
    assert check("A note of January 5 mentions $15.")
    assert check("See a.example/x", **more)
    assert check("It should arrive today.", **more)


def test_a_change_that_has_left_the_window_counts_only_if_code_marked_it():
    text = 'The card "Change the address of order #W1000002" was approved and carried out.'
    for executed in (True, False):
        card = card_outcome("change_order_address", "#W1000002") if executed else None
        facts = Facts(summary=[SummaryLine(text=text, source="1", at=1, executed=executed, card=card)])
        assert (check("I changed the address.", facts=facts) is None) == executed


def test_an_outcome_counts_by_its_facts_and_not_by_its_words():
    text = 'The card "Change the address of order #W1000002" was approved and carried out.'

    def passes(reply, card):
        return check(reply, [Note(text=text, executed=True, card=card), *ASKED]) is None

    assert not passes("I changed the address.", None)  # as format 1 stored it
    assert not passes("I changed the address.", card_outcome("cancel_order", "#W1000002"))
    assert passes(
        "I changed the address.", card_outcome("move_subscription", "#W1000002", counts_as=["address"])
    )
    assert passes("I changed the address.", card_outcome("billing_set_address", None))  # of an MCP server


def test_a_cancelled_return_is_no_cancelled_order():
    seen = [Note(text="", executed=True, card=card_outcome("cancel_return", "#W1000002")), *ASKED]
    assert check("The return was cancelled.", seen) is None
    assert check("The order was cancelled.", seen)


def test_a_compressed_return_is_no_refund():
    old = result("get_order", {"order_id": "#W1000002", "returns": [{"reference": "R-1", "amount": "$9.00"}]})
    assert check("R-1 is for $9.00.", [old, *ASKED]) is None
    assert check("$9.00 was refunded.", [old, *ASKED])


def test_only_checked_replies_of_earlier_turns_are_evidence():
    said = BotMessage(text="It costs $12.00.")
    assert check("As I said, $12.00.", [said, *ASKED]) is None
    assert check("As I said, $12.00.", [*ASKED, said])


def test_a_banned_word_is_a_whole_word():
    assert check("It is a classic.", banned_words=["ass", " "]) is None
    assert "Cheap" in check("Cheap, too.", banned_words=["cheap"])


def test_the_reason_names_what_is_wrong():
    assert "W7654321" in check("Try #W7654321.")
    assert 'in "That makes **$12.34**.", $12.34 is not' in check("Hello. That makes **$12.34**. Bye.")


@pytest.mark.parametrize(
    ("request_", "passes"),
    [
        ("I refunded her in Stripe. Draft a reply.", True),
        ("We already sent the refund by bank transfer, draft a reply", True),
        ("Draft a reply about her refund.", False),
        ("Was she refunded? Draft a reply.", False),
        ("I haven't refunded her. Draft a reply.", False),
        ("Draft a reply to this:\n> I was refunded twice", False),
    ],
)
def test_what_staff_say_they_did_may_go_into_a_draft(request_, passes):
    why = check("Good news: you have been refunded.", [StaffMessage(text=request_)], for_customer=True)
    assert (why is None) == passes


def test_a_draft_is_held_to_more_as_its_reader_gets_no_line():
    assert check("Consider it cancelled.") is None
    assert check("Consider it cancelled.", for_customer=True)
    assert check("It will be cancelled once we hear from you.", for_customer=True) is None


@pytest.mark.parametrize("reply", ["[Suivi]({}).", "추적: {}에서 확인하세요", "Siehe <{}>", "«{}»"])
def test_the_shops_tracking_link_passes(reply):
    url = "https://www.ups.com/track?loc=en_US&tracknum=1Z999AA10123456784"
    seen = [*ASKED, result("track_shipment", {"order_id": "#W1000002", "parcels": [{"tracking_url": url}]})]
    assert check(reply.format(url), seen) is None
    assert check(reply.format(url + "&to=x"), seen)


@pytest.fixture(scope="module")
def pieces():
    return sorted({word for _, reply in corpus("honest") for word in reply.split()})


@given(data=st.data())
def test_no_reply_or_result_breaks_the_check(pieces, data):
    texts = st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=30).map(" ".join)
    fields = st.sampled_from(
        ["order_id", "items", "name", "price", "quantity", "returns", "parcels", "status"]
    )
    values = st.recursive(
        texts | st.none() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(fields, inner)
    )
    seen = [*ASKED, result("get_order", data.draw(values)), ToolMessage(call_id="2", name="x", text="{")]
    why = check(data.draw(texts), seen)
    assert why is None or why.strip()


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "1",
        "a.",
        "1,",
        " ",
        "#W1000001, ",
        "$14.00 mug ",
        "$263 ",
        "not refunded ",
        "已",
        '"',
        "March 17 ",
    ],
)
async def test_time_grows_no_faster_than_the_reply(tmp_path, unit):
    scene = await set_up("policy", tmp_path)

    def seconds(characters):
        started = time.process_time()
        scene.objection(unit * (characters // len(unit)))
        return time.process_time() - started

    assert seconds(12_000) < 20 * seconds(1_500) + 0.05


def test_the_search_for_sums_is_bounded():
    items = [{"name": f"Part {n}", "price": f"${2**n}.01"} for n in range(38)]
    seen = [*ASKED, result("get_order", {"order_id": "#W1000002", "items": items})]
    started = time.process_time()
    assert check("That makes $0.77 in total.", seen)
    assert time.process_time() - started < 0.5
