"""A batch of 200, with workers as processes of their own that are killed on the way."""

import asyncio
import json
import signal
from collections import Counter

import pytest
from aiohttp import web

from bot.app.web import listening
from bot.approvals.audit import AuditTrail
from bot.evals.idle import eventually
from bot.privacy.keyring import open_keyring
from tests.faults.run import open_stage
from tests.faults.traffic import buttons_of
from tests.support.model import ScriptedModel
from tests.support.office import LEAD, SECRET
from tests.support.small_shop import large_shop

pytestmark = pytest.mark.long

# The writes at which every worker is killed: one before the shop makes it, and one just after.
KILLED_BEFORE, KILLED_AFTER = 60, 130


async def test_a_batch_of_200_pays_each_order_once_though_its_workers_are_killed(single, tmp_path):
    def refund(request):
        found = [json.loads(each["content"]) for each in request["messages"] if each["role"] == "tool"][-1]
        arguments = {"order_id": found["result"]["list_id"], "reason": "late", "shipping": True}
        return model.calling(("refund_amount", arguments))

    model, app, data = ScriptedModel(), web.Application(), large_shop(200)
    model.will_call("find_orders", status="pending").will(refund).will_say("").attach(app)
    for order in data["orders"].values():
        order["shipping"] = 7
        order["payment_history"][0]["amount"] += 7

    async with (
        listening(app, "127.0.0.1", 0) as port,
        open_stage(
            tmp_path,
            single,
            ["ingress", "worker", "worker"],
            COUNTERSIGN_MODEL_URL=f"http://127.0.0.1:{port}/v1",
        ) as stage,
    ):
        shop, case, workers = stage.world.shop, stage.case(0), stage.fleet[1:]
        shop.import_data(data)
        apply, sent = shop.apply, []

        def kill():
            for each in workers:
                each.signal(signal.SIGKILL)

        async def apply_amid_kills(action_id, change):
            sent.append(action_id)
            if (count := len(sent)) == KILLED_BEFORE:
                kill()
                raise asyncio.CancelledError
            receipt = await apply(action_id, change)
            if count == KILLED_AFTER:
                kill()
            return receipt

        async def card_says(words):
            async def said():
                return case.cards and words in case.cards[0].all_text

            await eventually(said, 400)

        shop.apply = apply_amid_kills
        await case.say(1, ", refund the shipping of every pending order")
        await card_says("$1,400.00 in all")
        (card,) = case.cards
        await stage.world.slack.click(
            LEAD, card, "approval_approve", value=buttons_of(card)["approval_approve"]
        )
        await card_says("Under way")
        await card_says("Finished")

        assert "200 of 200 orders done. $1,400.00 in all." in case.cards[0].all_text
        assert all(each.starts > 1 for each in workers)
        for order in shop.export_data()["orders"].values():
            refunds = [row for row in order["payment_history"] if row["transaction_type"] == "refund"]
            assert [row["amount"] for row in refunds] == [7]
        assert len(set(sent)) == 200
        trail = AuditTrail(stage.redis, await open_keyring(stage.redis, SECRET))
        await trail.verify()
        executed = Counter([each.order_id async for _, each in trail.entries() if each.event == "executed"])
        assert executed == Counter(data["orders"].keys())
        assert stage.world.slack.refusals == []
