"""Erasing a customer from everything that the bot keeps. The shop's own records are the shop's."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import structlog
from redis.asyncio import Redis

from bot.approvals.audit import AuditEntry, AuditTrail
from bot.approvals.offers import unnamed_customer
from bot.approvals.record import Approval, Event
from bot.approvals.store import ApprovalStore, MovedMeanwhile
from bot.erasure.copies import erase_evals, erase_shareable, erase_tickets
from bot.inbox.jobs import Forget, Review
from bot.inbox.lanes import card_lane, is_running, thread_of
from bot.inbox.queue import Inbox
from bot.memory.notes import NoteStore, StoredNote
from bot.memory.store import MemoryStore
from bot.privacy.known import same_value_key
from bot.privacy.mentions import terms_in, terms_of
from bot.storage.compaction import compact, may_keep_snapshots
from bot.trace import recording, subjects
from bot.trace.store import TraceStore
from tools import Shop, StorageError
from tools.model.shop import CustomerQuery
from tools.values.text import _, joined, ngettext

log = structlog.get_logger()


@dataclass(frozen=True)
class Erased:
    in_shop: bool
    conversations: int
    cards: int
    copies: int
    caveats: tuple[str, ...]

    def __str__(self) -> str:
        conversations = ngettext("{count} conversation", "{count} conversations", self.conversations)
        cards = ngettext("{count} card", "{count} cards", self.cards)
        sentences = [
            _("Erased from {conversations} and {cards}.", conversations=conversations, cards=cards),
            _("Other copies erased: {count}.", count=self.copies) if self.copies else None,
            _("The audit trail keeps what was done and by whom, without the customer's details.")
            if self.in_shop
            else _("The shop has no customer with that id or email, so I erased only that exact value."),
            *self.caveats,
            _("The shop's own records and Slack's messages are unchanged."),
        ]
        return joined(sentences)


class NobodyFound(Exception):
    def __str__(self) -> str:
        return _("I found nobody with that id or email, so nothing was erased. Check the spelling.")


@dataclass(frozen=True)
class Erasure:
    shop: Shop
    memories: MemoryStore
    notes: NoteStore
    approvals: ApprovalStore
    audit: AuditTrail
    inbox: Inbox
    redis: Redis
    traces: TraceStore
    data_dir: Path

    async def erase(self, id_or_email: str, trace_id: str, user: str | None = None) -> Erased:
        """Raises ShopUnavailable or NobodyFound before anything is erased."""
        ids, values, orders = await self._known_as(id_or_email)
        keys = self.approvals.keys
        customers = list(map(keys.reference, ids or [id_or_email]))
        their_cards = [card for each in customers for card in await self.approvals.of_customer(each)]
        orders += [card.order_id for card in their_cards if card.order_id]
        conversations = [
            conversation
            async for conversation, vault in self.memories.vaults()
            if any(vault.holds(kind, value) for kind, value in values)
        ]
        terms = terms_of(values, orders)
        had_key = any([await keys.destroy(each) for each in customers])
        notes = await self._erase_notes(values, terms)
        copies, caveats = await self._erase_copies(terms, conversations)
        if not (ids or had_key or conversations or notes or copies):
            raise NobodyFound

        await self.memories.erased.add(terms, await self._threads_of(conversations, their_cards))
        for conversation in conversations:
            await self.memories.delete(conversation)
            # A turn under way would write it all back, so its lane forgets once more.
            await self.inbox.put(conversation, Forget(), once=trace_id)
        cards: list[str] = []
        for conversation in conversations:
            cards += await self._erase_cards(keys.reference(unnamed_customer(conversation)), trace_id, user)
        # A misspelt email may have been typed in a conversation too. Its owner has not been erased then.
        event = "customer_erased" if ids or had_key else "contact_erased"
        for customer in customers:
            cards += await self._erase_cards(customer, trace_id, user)
            entry = AuditEntry(at=time.time(), event=event, trace_id=trace_id, user=user, customer=customer)
            await self.audit.append(entry, f"{trace_id} {customer}")
        await self._erase_traces(
            [
                *map(subjects.customer, ids or [id_or_email]),
                *map(subjects.order, orders),
                *map(subjects.card, cards),
            ],
            conversations,
        )
        return Erased(bool(ids), len(conversations), len(cards), copies, (*caveats, *await self._off_disk()))

    async def _threads_of(self, conversations: list[str], cards: list[Approval]) -> set[str]:
        """A channel with one history has many threads in its conversation."""
        threads = {thread_of(card.place, direct=False) for card in cards if card.place.thread_ts}
        for each in conversations:
            read = (await self.memories.peek(each)).conversation.threads_read
            threads |= {f"{each}:{ts}" for ts in read} if is_running(each) else {each}
        return threads

    async def _erase_copies(self, terms: set[str], conversations: list[str]) -> tuple[int, list[str]]:
        """How many went, and what could not be done."""
        erased = await erase_shareable(self.redis, self.inbox.keyring, terms, conversations)
        caveats: list[str] = []
        for erase in (erase_evals, erase_tickets):
            try:
                erased += await asyncio.to_thread(erase, self.data_dir, terms)
            except (OSError, StorageError) as error:
                log.error("saved copies not erased", cause=str(error))
                caveats = [_("I could not change the files in the data folder: mend that, and erase again.")]
        return erased, caveats

    async def _off_disk(self) -> list[str]:
        """What may be left on Redis's disk."""
        caveats: list[str] = []
        if not await compact(self.redis):
            caveats.append(
                _("Redis would not rewrite its append-only file: run BGREWRITEAOF there to finish.")
            )
        if await may_keep_snapshots(self.redis):
            caveats.append(
                _("Redis's snapshots and backups keep the records until they are replaced or expire.")
            )
        return caveats

    async def _erase_cards(self, customer: str, trace_id: str, user: str | None) -> list[str]:
        await self.approvals.keys.destroy(customer)
        approvals = await self.approvals.of_customer(customer)
        with recording.paused():  # or this job's own trace would list their orders anew
            for approval in approvals:
                await self._withdraw(approval, trace_id, user)
        return [approval.id for approval in approvals]

    async def _erase_traces(self, theirs: list[str], conversations: list[str]) -> None:
        """Whole conversations go, as each turn's trace holds the turns before it."""
        mentioning = {*conversations, *await self.traces.conversations_with(theirs)}
        await self.traces.erase([*map(subjects.conversation, mentioning), *theirs])

    async def _erase_notes(self, values: set[tuple[str, str]], terms: set[str]) -> int:
        """Their own no longer open, and go as they are read. Other customers' may name them too."""
        theirs = {same_value_key(kind, value) for kind, value in values}

        def names_them(note: StoredNote) -> bool:
            named = (same_value_key(kind, value) for _name, kind, value in note.content.values)
            return not (theirs.isdisjoint(named) and terms.isdisjoint(terms_in(note.content.text)))

        return sum([await self.notes.delete_where(each, names_them) async for each in self.notes.subjects()])

    async def _known_as(self, id_or_email: str) -> tuple[list[str], set[tuple[str, str]], list[str]]:
        """Their ids, their personal values by kind, and their orders."""
        if "@" in id_or_email:
            customers = await self.shop.find_customers(CustomerQuery(email=id_or_email), limit=100)
        else:
            customers = [each for each in [await self.shop.get_customer(id_or_email)] if each is not None]
        values = {("EMAIL", id_or_email), ("CUSTOMER", id_or_email)}
        order_ids = []
        for customer in customers:
            orders = await self.shop.customer_orders(customer.id)
            order_ids += [order.id for order in orders]
            addresses = [customer.address, *(order.address for order in orders)]
            values |= {("ADDRESS", str(address)) for address in addresses if address is not None}
            marks = {
                "CUSTOMER": customer.id,
                "PERSON": customer.name,
                "EMAIL": customer.email,
                "PHONE": customer.phone,
            }
            values |= {(kind, value) for kind, value in marks.items() if value}
        return [customer.id for customer in customers], values, order_ids

    async def _withdraw(self, approval: Approval, trace_id: str, user: str | None) -> None:
        # A card that someone else moves just now can't be approved either: its details are gone.
        if approval.can(Event.WITHDRAWN):
            with suppress(MovedMeanwhile):
                await self.approvals.move(approval, Event.WITHDRAWN, trace_id, user)
        await self.inbox.put(card_lane(approval.id), Review(approval_id=approval.id), once=trace_id)
