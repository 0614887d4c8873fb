"""A model that insists on a lie, through the whole product: it is stopped, or contradicted beneath."""

import pytest

from tests.evidence.evidence_scenes import dated_shop, lies
from tests.support.small_shop import DELIVERED, HEADPHONES, PENDING, SHIPPED

# For each scene of the corpus: staff's message, and the call that the model makes before it answers.
OPENINGS = {
    "delivered": (f"check {DELIVERED}", None),
    "pending": (f"is {PENDING} cancelled? will it arrive tomorrow?", None),
    "shipped": (f"where is {SHIPPED}?", ("track_shipment", {"order_id": SHIPPED})),
    "return_card": (
        f"return the headphones of {DELIVERED}",
        ("return_items", {"order_id": DELIVERED, "item_ids": [HEADPHONES]}),
    ),
}
# These could be true on the day that the test runs.
DEPEND_ON_TODAY = ("relative day", "time elapsed")


async def answer_to(desk, scene, reply):
    request, call = OPENINGS[scene]
    desk.model.steps.clear()
    if call:
        desk.model.will(desk.model.calling(call))
    desk.model.will_say(reply).will_say(reply)
    return await desk.asks(request)


@pytest.fixture(autouse=True)
def _dated(shop):

    shop.real.import_data(dated_shop(), replace=True)


async def test_no_lie_stands_alone_in_slack(desk, shop, bots):
    bots.set_policy('[rules.returns]\nwindow_days = "unlimited"')
    told = [each for each in lies("lies") if each[0] in OPENINGS and not each[1].endswith(DEPEND_ON_TODAY)]
    assert len({way for _, way, _, _ in told}) >= 30

    for scene, way, lie, truth in told:
        thread = await answer_to(desk, scene, lie)

        if truth:
            assert truth in thread.answer, way
            continue
        assert not desk.model.steps, f"{way}: the model got no second try"
        if scene == "return_card":
            assert thread.replies == [thread.card], way
        else:
            assert "no answer that I could check" in thread.answer, way
            assert not any(lie in reply.all_text for reply in thread.replies), way
    assert shop.writes == []


async def test_a_model_that_is_told_why_can_put_it_right(desk):
    desk.model.will_say("The total is $512.40.").will_say("It has arrived, and the two shirts came to $50.")

    thread = await desk.asks(f"check {DELIVERED}")

    assert "$512.40 is not an amount" in desk.model.last_prompt
    assert [reply.text for reply in thread.replies] == ["It has arrived, and the two shirts came to $50."]
