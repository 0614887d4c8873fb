"""Facts are extracted by code, from tool results and from staff's own words. A model's guess never is one."""

import re
from collections.abc import Sequence
from itertools import groupby

from bot.memory.linked_ticket import tie_ticket_to_customer, turn_to_ticket
from bot.memory.records import Constraint, Contact, Facts, Message, ToolMessage
from bot.memory.wording import corrects, own_sentences
from bot.privacy.scrubbed import Scrubbed, excerpts
from tools.values.pasted import without_previews

MAX_CONSTRAINTS = 12
MAX_CONTACTS = 50

_ORDER = re.compile(r'^\{"status":"(?:ok|pending)",.*?"order_id":"([^"]+)"')
_CUSTOMER = re.compile(r'"customer":"(\[CUSTOMER_\d+\])"')
_ADDRESS = re.compile(r"\[ADDRESS_\d+\]")
_HARD = re.compile(
    rf"\b(?:never(?! mind)|always|must|under no circumstances)\b|{_ADDRESS.pattern}|必须|务必|千万|永远|绝不",
    re.IGNORECASE,
)
_SOFT = re.compile(
    r"\b(?:only|do not|don['’]?t(?! know)|make sure|no later than|prefers?|remember|keep in mind|note that)\b"
    r"|不要|不能|只能|一定|记住",
    re.IGNORECASE,
)
# The recipients of a pasted email are the shop's own addresses.
_RECIPIENTS = re.compile(r"^[> *]*(?:to|cc|bcc|收件人)\**[:：].+", re.IGNORECASE | re.MULTILINE)
_FIRST_SENDER = re.compile(r"\A.*?\b(?:from|发件人)\**[:：]([^\n]+)", re.IGNORECASE | re.DOTALL)
_CONTACT = re.compile(r"\[(?:EMAIL|PHONE)_\d+\]")


def learn_from_tools(facts: Facts, messages: Sequence[Message]) -> Facts:
    for are_results, group in groupby(messages, lambda message: isinstance(message, ToolMessage)):
        step = list(group)
        facts = turn_to_ticket(facts, step)
        results = [each.text for each in step if are_results and '"candidates":' not in each.text]
        for result in results:
            facts = _after_result(facts, result)
        if len({name for result in results for name in excerpts(result, _CUSTOMER)}) > 1:
            facts = facts.model_copy(
                update={"order_id": None, "customer": None}
            )  # neither is the one in hand
        facts = tie_ticket_to_customer(facts)
    return facts


def _after_result(facts: Facts, result: Scrubbed) -> Facts:
    order = next(iter(excerpts(result, _ORDER)), None)
    customer = next(iter(excerpts(result, _CUSTOMER)), None)
    if '"orders":' in result:  # a customer's record lists orders without choosing one
        order = facts.order_id if customer == facts.customer else None
    elif order is None:
        return facts
    elif customer is None and order == facts.order_id:
        customer = facts.customer
    return facts.model_copy(update={"order_id": order, "customer": customer})


def learn_contacts(facts: Facts, text: Scrubbed, source: str, at: float) -> Facts:
    def named_in(pattern: re.Pattern[str]) -> set[Scrubbed]:
        return {name for line in excerpts(text, pattern) for name in excerpts(line, _CONTACT)}

    text = without_previews(text)
    given = set(excerpts(text, _CONTACT)) - (named_in(_RECIPIENTS) - named_in(_FIRST_SENDER))
    added = [Contact(placeholder=name, source=source, at=at) for name in sorted(given)]
    return facts.model_copy(update={"contacts": (*facts.contacts, *added)[-MAX_CONTACTS:]})


def learn_constraints(facts: Facts, text: Scrubbed, source: str, at: float) -> Facts:
    stated = [
        Constraint(text=sentence, source=source, at=at, customer=facts.customer)
        for sentence in own_sentences(text)
        if (_HARD.search(sentence) or _SOFT.search(sentence)) and not sentence.endswith(("?", "？"))
    ]
    repeated = {each.text for each in stated}
    new_address = (corrects(text) or "instead" in text) and any(_ADDRESS.search(each.text) for each in stated)

    def is_replaced(old: Constraint) -> bool:
        only_an_address = _ADDRESS.search(old.text) and not _HARD.search(_ADDRESS.sub("", old.text))
        return old.text in repeated or bool(
            new_address and only_an_address and old.customer in (None, facts.customer)
        )

    kept = [*(each for each in facts.constraints if not is_replaced(each)), *stated]
    while len(kept) > MAX_CONSTRAINTS:
        # A passing "only" or "don't" must not push out a "never" or an address.
        kept.remove(next((each for each in kept if not _HARD.search(each.text)), kept[0]))
    return facts.model_copy(update={"constraints": tuple(kept)})
