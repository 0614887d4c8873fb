"""Every way in is scrubbed, and what is forgotten is gone."""

import asyncio
import json
import logging
from contextlib import suppress

import pytest

from bot.approvals.audit_report import Selection, rows
from bot.evals.idle import eventually
from bot.runtime.tasks import cancel
from bot.storage.compaction import keep_compact
from tests.support.office import AGENT, COLLEAGUE, LEAD, SECRET, SUPPORT
from tests.support.small_shop import CUSTOMER, DELIVERED, EMAIL, MUG, NEW_ADDRESS, OTHERS, PENDING, PERSONAL


async def leaks(desk, *more):
    everything = (desk.model.seen + await desk.everything_in_redis() + "".join(more)).lower()
    return [value for value in PERSONAL if value in everything]


async def memory_of(bots, thread):
    return await bots.stores.memories.load(f"{thread.root.channel}:{thread.root.ts}", 3600)


async def test_no_way_in_leaks(desk, shop, tmp_path, capsys):
    shop.alter(DELIVERED, note="Leave with Tomas Lindqvist at 58 Juniper Avenue, Portland, OR 97205")
    desk.model.will_call("get_order", order_id=DELIVERED)
    desk.model.will_call("create_ticket", subject="For [PERSON_1]", details="Ring Tomas Lindqvist, [EMAIL_1]")
    desk.model.will({"content": "I think Tomas Lindqvist knows.", "reasoning_content": "Ingrid Okafor asked"})
    forwarded = [{"text": f"From: Ingrid Okafor &lt;{EMAIL}&gt;\nCall me on +1 608 555-0142"}]

    thread = await desk.asks(
        f"check {DELIVERED}", attachments=forwarded, files=[{"id": "F1", "name": "ingrid.pdf"}]
    )
    assert "Tomas Lindqvist knows" in thread.answer
    await desk.slack.edit(thread.root, f"@Countersign check {DELIVERED} for INGRID, now at {NEW_ADDRESS}")
    await thread.says("okafor is upset", COLLEAGUE)
    await thread.says("anything else?")
    await desk.commands(f"/cs order {EMAIL}")
    logging.getLogger("slack_bolt.AsyncApp").error("body: %s", EMAIL, exc_info=ValueError(EMAIL))

    tickets = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("helpdesk*")).decode("latin-1")
    logs = capsys.readouterr().err
    assert "For [name]" in tickets
    assert "slack_bolt" in logs
    assert await leaks(desk, tickets, logs) == []


async def test_a_card_number_is_kept_nowhere_and_staff_are_told_to_delete_it(desk, bots):
    thread = await desk.asks("she paid with 4111 1111 1111 1111, can you check?")
    assert "delete it" in thread.answer
    assert "1111" not in desk.model.seen + repr(await memory_of(bots, thread))


async def test_a_placeholder_that_staff_type_or_that_is_another_threads_restores_nothing(desk):
    first = await desk.asks(DELIVERED)
    desk.model.will(lambda request: {"content": request["messages"][-1]["content"]})
    await first.says("say [EMAIL_1] and <person_1>")
    assert first.replies[-1].text == "say (placeholder removed) and (placeholder removed)"

    desk.model.will_say("It is [EMAIL_1].").will_say("It is [EMAIL_1].")
    second = await desk.asks("what was the email?")
    assert EMAIL not in second.answer
    assert "EMAIL_1" not in second.answer


async def test_an_edit_changes_the_history_and_runs_nothing_again(desk):
    thread = await desk.proposes("cancel_order", "cancel the first one", order_id=PENDING, reason="mistake")
    await desk.slack.edit(thread.root, "@Countersign cancel the second one")
    await desk.settled()
    assert len(thread.replies) == 1

    await thread.says("and?")
    assert "the second one" in desk.model.last_prompt
    assert "the first one" not in desk.model.last_prompt


async def test_deleting_a_message_removes_it_with_its_facts_and_values(desk, bots):
    thread = await desk.asks(OTHERS)
    regretted = await thread.says(f"never write to {EMAIL}")
    await desk.slack.delete(regretted)
    await desk.settled()

    memory = repr(await memory_of(bots, thread))
    assert "never write" not in memory
    assert EMAIL not in memory
    assert OTHERS in memory


@pytest.mark.parametrize("how", ["command", "link", "word"])
async def test_forget_clears_one_conversation(desk, bots, how):
    kept, thread = await desk.asks(OTHERS), await desk.asks(DELIVERED)
    if how == "word":
        await thread.says("forget")
    else:
        link = f" https://shop.slack.com/archives/{SUPPORT}/p{thread.root.ts.replace('.', '')}"
        assert "forgotten" in await desk.commands("/cs forget" + (link if how == "link" else ""))

    assert (await memory_of(bots, thread)).vault.entries == {}
    assert (await memory_of(bots, kept)).vault.entries != {}
    await thread.says("which order was it?")
    assert DELIVERED not in desk.model.last_prompt


async def test_an_approver_erases_a_customer_everywhere_but_the_audit_trails_plain_part(desk, bots, shop):
    done = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    await desk.clicks(AGENT, done.card)
    waiting = await desk.proposes(
        "change_order_address", NEW_ADDRESS, order_id=PENDING, address="[ADDRESS_1]"
    )
    value = waiting.card.buttons["approval_approve"]["value"]
    mentioned, other = await desk.asks(f"{EMAIL} wrote in"), await desk.asks(OTHERS)
    stores = bots.stores

    async def trail():
        return json.dumps([row async for row in rows(stores.audit, Selection(), stores.approvals.keys)])

    assert "Only an approver" in await desk.commands(f"/cs forget customer {EMAIL}")
    assert "Juniper" in await trail()
    assert "3 conversations and 2 cards" in await desk.commands(f"/cs forget customer {EMAIL.upper()}", LEAD)

    for thread in (done, waiting, mentioned):
        memory = await memory_of(bots, thread)
        assert (memory.vault.entries, memory.conversation.turns) == ({}, [])
    assert (await memory_of(bots, other)).vault.entries != {}
    assert await leaks(desk, await trail(), done.card.all_text, waiting.card.all_text) == []
    kept = await trail()
    assert all(part in kept for part in (DELIVERED, "14.00", AGENT, "executed", "customer_erased"))
    await stores.audit.verify()
    await desk.clicks(LEAD, waiting.card, value=value)
    assert len(shop.writes) == 1
    assert CUSTOMER in shop.real.export_data()["users"]


async def test_a_handled_message_leaves_the_append_only_file(desk, redis_folder, pytestconfig):
    if pytestconfig.option.redis:
        pytest.skip("it reads the files of the default server")

    async def rewritten():
        return not (await desk.redis.info("persistence"))["aof_rewrite_in_progress"]

    await eventually(rewritten)  # the rewrite at start-up
    go = desk.model.will_wait("Noted.")
    await desk.starts(f"{EMAIL} wrote in")
    await desk.slack.until(lambda: desk.model.requests)
    (stream,) = await desk.redis.keys("*:inbox:*")
    ((_, fields),) = await desk.redis.xrange(stream)
    go.set()
    await desk.settled()

    async def gone():
        with suppress(FileNotFoundError):
            return not any(
                fields[b"job"] in path.read_bytes() for path in redis_folder.glob("appendonlydir/*")
            )

    assert not await gone()
    await desk.redis.delete("cs:compaction")
    compacting = asyncio.create_task(keep_compact(desk.redis, interval=0.5))
    assert await eventually(gone)
    await cancel([compacting])


async def test_a_conversation_and_a_card_survive_a_new_secret(desk, bots, shop):
    thread = await desk.proposes("change_order_address", NEW_ADDRESS, order_id=PENDING, address="[ADDRESS_1]")
    await bots.restart(COUNTERSIGN_SECRET="n" * 40, COUNTERSIGN_PREVIOUS_SECRET=SECRET)
    await bots.restart(COUNTERSIGN_PREVIOUS_SECRET="")

    await desk.clicks(AGENT, thread.card)
    desk.model.will_say("To [ADDRESS_1].")
    await thread.says("where to?")

    assert shop.order(PENDING)["address"]["address1"] == "58 Juniper Avenue"
    assert thread.replies[-1].text == f"To {NEW_ADDRESS}."
    await bots.stores.audit.verify()
