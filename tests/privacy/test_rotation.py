"""After a change of secret, the old one opens, names and signs nothing, and nothing is lost."""

import asyncio
import re
from base64 import b64decode
from contextlib import suppress
from itertools import count

import pytest

from bot.app import rotation
from bot.app.rotation import open_renewed_keyring
from bot.approvals.audit import TRAIL, AuditEntry, AuditTrail, Tampered
from bot.approvals.audit_report import Selection, rows
from bot.handlers.api.requests import ApiRequests
from bot.inbox.jobs import Forget
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob
from bot.memory.store import Memory
from bot.privacy.customer_keys import CustomerKeys
from bot.privacy.keyring import Keyring, Sealer, Unreadable, derive_key, open_keyring
from bot.runtime.errors import SetupError
from bot.storage.keys import key, shard_of
from tests.support.office import AGENT, COLLEAGUE, LEAD, SECRET, SUPPORT, Thread
from tests.support.small_shop import CUSTOMER, DELIVERED, MUG, NEW_ADDRESS, OTHER_EMAIL, PENDING

NEW, NEWER = "n" * 40, "m" * 40


def rotate(redis, secret=NEW, previous=SECRET):
    return open_renewed_keyring(redis, secret, previous, lambda _: None)


async def values_of(redis, name):
    match await redis.type(name):
        case b"string":
            return [await redis.get(name)]
        case b"hash":
            return await redis.hvals(name)
        case b"stream":
            return [value for _, fields in await redis.xrange(name) for value in fields.values()]
    return await redis.zrange(name, 0, -1)


async def never_expiring(redis):
    return sum([await redis.ttl(each) == -1 async for each in redis.scan_iter()])


async def opened_by(redis, secret):
    """The kinds of record that this secret alone opens."""
    kinds, sealer = set(), Sealer([derive_key(secret)])
    for name in [each.decode() async for each in redis.scan_iter("cs:{*")]:
        _, _, kind, *owner = name.split(":", 3)
        for value in filter(None, await values_of(redis, name)):
            lane, _, job = value.partition(b" ")
            for sealed, purpose in ((value, name), (value, "".join(owner)), (job, lane.decode("latin-1"))):
                with suppress(Unreadable):
                    sealer.open(sealed, purpose)
                    kinds.add(kind)
    return kinds


async def test_a_days_work_is_sealed_and_keyed_anew_and_all_of_it_still_works(desk, bots, shop):
    done = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    await desk.clicks(AGENT, done.card)
    waiting = await desk.proposes(
        "change_order_address", NEW_ADDRESS, order_id=PENDING, address="[ADDRESS_1]"
    )
    old_thread = Thread(desk, await desk.slack.say(COLLEAGUE, SUPPORT, f"{OTHER_EMAIL} is cross"))
    await desk.commands(f"/cs forget customer {OTHER_EMAIL}", LEAD)
    desk.model.will_say("Noted.")
    await desk.commands("/cs anything new?")

    async def stored():
        stores = bots.stores
        return (
            [row async for row in rows(stores.audit, Selection(), stores.approvals.keys)],
            await stores.notes.read(stores.notes.of_customer(CUSTOMER)),
            [each.id for each in (await stores.traces.search(DELIVERED)).items],
            [each.id for each in await stores.approvals.of_customer(stores.notes.of_customer(CUSTOMER))],
        )

    before, old = await stored(), Keyring([derive_key(SECRET)])
    assert all(before)
    kinds, reference = await opened_by(desk.redis, SECRET), CustomerKeys(desk.redis, old).reference(CUSTOMER)
    assert kinds >= {"conversation", "customer-key", "shareable", "timers", "trace"}
    name = key("customer-key", reference)
    old_customer_key = old.open(await desk.redis.get(name), name)
    await bots.stop()
    lasting = await never_expiring(desk.redis)

    await rotate(desk.redis)

    assert await never_expiring(desk.redis) == lasting
    assert await opened_by(desk.redis, SECRET) == set()
    assert await opened_by(desk.redis, NEW) == kinds
    everything = await desk.everything_in_redis()
    assert reference not in everything
    with pytest.raises(Tampered):
        await AuditTrail(desk.redis, old).verify()

    await bots.start(COUNTERSIGN_SECRET=NEW)
    assert await stored() == before
    _, entry = await anext(bots.stores.audit.entries())
    with pytest.raises(Unreadable):
        Sealer([old_customer_key]).open(b64decode(entry.sealed_details), entry.customer)
    await desk.clicks(AGENT, waiting.card)
    assert shop.order(PENDING)["address"]["address1"] == "58 Juniper Avenue"
    await old_thread.says("@Countersign who was it?")
    assert "was erased" in old_thread.answer
    await bots.stores.erasure.erase(CUSTOMER, "0" * 12)
    assert not (await bots.stores.traces.search(DELIVERED)).items
    assert {row["details"] for row in (await stored())[0]} == {"", "(erased)"}
    await bots.stores.audit.verify()


async def test_the_secret_is_not_changed_under_a_running_worker(desk, monkeypatch):
    monkeypatch.setattr(rotation, "PATIENCE_SECONDS", 0)
    await desk.asks(DELIVERED)
    with pytest.raises(SetupError, match="stop them all"):
        await rotate(desk.redis)
    assert (await open_keyring(desk.redis, SECRET)).is_renewed


async def test_an_api_conversation_goes_on_and_a_new_one_is_named_under_the_new_secret(desk, bots):
    async def lane(name):
        return await ApiRequests(bots.stores.inbox, bots.stores.policy)._lane_of(name)

    begun, unused = await lane("begun"), await lane("unused")
    for command in bots.stores.memories.saving(Memory(begun), 3600):
        await desk.redis.execute_command(*command)
    await bots.restart(COUNTERSIGN_SECRET=NEW, COUNTERSIGN_PREVIOUS_SECRET=SECRET)
    assert await lane("begun") == begun
    assert await lane("unused") != unused


async def fill(redis, keyring):
    keys, audit = CustomerKeys(redis, keyring), AuditTrail(redis, keyring)
    for at in (0, 2e9, 2e9, 2e9):
        sealed = await keys.seal(customer := keys.reference(CUSTOMER), "details", 3600)
        entry = AuditEntry(at=at, event="approved", trace_id="t", customer=customer, sealed_details=sealed)
        await audit.append(entry, sealed)
    await audit.drop_older_than(3600)
    await Inbox(redis, keyring).put("C1:1", Forget(), once="1")


async def assert_whole(redis, keyring):
    keys, audit = CustomerKeys(redis, keyring), AuditTrail(redis, keyring)
    assert (await audit.verify())[0] == 3
    reference = keys.reference(CUSTOMER)
    assert {await keys.open(reference, each.sealed_details) async for _, each in audit.entries()} == {
        "details"
    }
    ((lease, entry),) = await Inbox(redis, keyring).claim(shard_of("C1:1"), 1)
    assert RunningJob(lease, entry).job == Forget()
    assert await opened_by(redis, SECRET) == set()


@pytest.mark.parametrize(("cut", "after"), [("RENAME", 0), *(("LPOP", n) for n in range(4))])
async def test_a_start_that_is_cut_short_is_finished_by_the_next(redis, keyring, monkeypatch, cut, after):
    await fill(redis, keyring)
    execute, times = redis.execute_command, count()

    async def failing(command, *words, **options):
        if command == cut and next(times) == after:
            raise ConnectionError
        return await execute(command, *words, **options)

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(rotation, "_BATCH", 3)
        patch.setattr(redis, "execute_command", failing)
        await rotate(redis)
    await assert_whole(redis, await rotate(redis, previous=None))


async def test_workers_that_start_together_rotate_once_and_can_do_so_again(redis, keyring):
    await fill(redis, keyring)
    started = await asyncio.gather(*(rotate(redis) for _ in range(3)))
    assert len({each.sign("a", "b") for each in started}) == 1
    await assert_whole(redis, await rotate(redis, NEWER, NEW))
    assert await opened_by(redis, NEW) == set()


async def test_a_rotation_by_the_release_is_completed(redis, keyring):
    await fill(redis, keyring)
    retired = f'["{derive_key(SECRET).hex()}"]'.encode()
    await redis.set("cs:keyring", Sealer([derive_key(NEW)]).seal(retired, "cs:keyring"))
    await assert_whole(redis, await rotate(redis, previous=None))


@pytest.mark.parametrize(
    ("change", "finding"), [("edit", "3 was changed"), (3, "3 is missing"), (4, "should end")]
)
async def test_rotation_does_not_cover_up_tampering(redis, keyring, change, finding):
    await fill(redis, keyring)
    entries = await redis.xrange(TRAIL)
    await redis.delete(TRAIL)
    for number, (entry_id, fields) in enumerate(entries, 2):
        if (change, number) == ("edit", 3):
            fields[b"entry"] = re.sub(b"approved", b"rejected", fields[b"entry"])
        if number != change:
            await redis.xadd(TRAIL, fields, entry_id)
    with pytest.raises(Tampered, match=finding):
        await AuditTrail(redis, await rotate(redis)).verify()
