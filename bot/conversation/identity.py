"""A conversation's contact details, held against a card's customer."""

import time

from bot.approvals.identity import check_identity
from bot.approvals.record import Identity
from bot.inbox.lanes import CASE_SECONDS, is_running
from bot.memory.store import Memory
from bot.privacy.vault import Entry
from tools import Party, Proposal
from tools.operations.change_customer_details import ChangeCustomerDetails


def identity_in(memory: Memory, proposal: Proposal) -> Identity:
    """An email or phone that the card is to put on file is no stranger's, and vouches for nobody."""
    emails, phones = contacts_in(memory, proposal.customer)
    if isinstance(change := proposal.change, ChangeCustomerDetails):
        new = Party(id=change.customer_id, name="", email=change.email, phone=change.phone)
        emails = [each for each in emails if check_identity(new, [each], []) is not Identity.MATCH]
        phones = [each for each in phones if check_identity(new, [], [each]) is not Identity.MATCH]
    return check_identity(proposal.customer, emails, phones)


def contacts_in(memory: Memory, customer: Party) -> tuple[list[str], list[str]]:
    """The emails and the phone numbers that count for this customer's card."""
    running, entries = is_running(memory.id), memory.vault.entries
    given: dict[str, list[str]] = {"EMAIL": [], "PHONE": []}
    for contact in memory.conversation.facts.contacts:
        if (entry := entries.get(contact.placeholder)) is None:
            continue
        earlier_case = contact.at < time.time() - CASE_SECONDS or (
            contact.used and not _is_theirs(entry, customer)
        )
        if not (running and earlier_case):
            given[entry.kind].append(entry.value)
    return given["EMAIL"], given["PHONE"]


def mark_used(memory: Memory, customer: Party) -> None:
    """The contacts that vouched for this customer's card say nothing about the next customer."""
    entries, contacts = memory.vault.entries, memory.conversation.facts.contacts
    theirs = {name for name, entry in entries.items() if _is_theirs(entry, customer)}
    marked = (
        each.model_copy(update={"used": True}) if each.placeholder in theirs else each for each in contacts
    )
    memory.conversation.update_facts(contacts=tuple(marked))


def _is_theirs(entry: Entry, customer: Party) -> bool:
    emails, phones = ([entry.value] if entry.kind == kind else [] for kind in ("EMAIL", "PHONE"))
    return check_identity(customer, emails, phones) is Identity.MATCH
