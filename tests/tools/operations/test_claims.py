from tests.support.counter import order


async def test_a_claim_needs_an_approver_and_shows_the_customers_earlier_ones(counter):
    counter.has(order(), order("processed", order_id="#B1002"))
    first = await counter.ok("replace_items", item_ids=["blue"], reason="smashed")
    await counter.approve(first)

    second = await counter.ok("refund_items", order_id="#B1002", item_ids=["black"], reason="lost")

    claims = [
        next(each.value for each in card.details if each.label == "Earlier claims")
        for card in (first, second)
    ]
    assert claims == ["None", "REP-B1001-1: replacement of Mug on 2026-03-20"]
    assert first.needs_approver
    assert second.needs_approver
    assert counter.payments() == []


async def test_lost_goods_are_refunded_at_once_and_only_once(counter):
    await counter.does("refund_items", item_ids=["black"], reason="lost")

    assert counter.payments() == [("refund", 250, "card")]
    assert "already part of refund" in await counter.refused(
        "refund_items", item_ids=["black"], reason="lost"
    )
    assert "already part of refund" in await counter.refused(
        "replace_items", item_ids=["black"], reason="lost"
    )
    assert "already part of refund" in await counter.refused("return_items", item_ids=["black"])


async def test_returning_an_item_that_was_replaced_needs_an_approver(counter):
    await counter.does("replace_items", item_ids=["blue"], reason="smashed")

    assert (await counter.ok("return_items", item_ids=["blue"])).needs_approver


async def test_what_is_sold_out_cannot_be_sent_again(counter):
    counter.has(order(items=["gold"]))

    assert "out of stock" in await counter.refused("replace_items", item_ids=["gold"], reason="lost")


async def test_claims_follow_the_rules_on_reasons_and_the_strict_preset_has_none(counter):
    counter.follows(claims={"reasons": ["damaged"]})
    assert "claims.reasons" in await counter.refused("refund_items", item_ids=["blue"], reason="goodwill")

    counter.follows(preset="strict")
    assert "states.refund_items" in await counter.refused("refund_items", item_ids=["blue"], reason="damaged")
