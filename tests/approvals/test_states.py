from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.approvals.identity import check_identity
from bot.approvals.record import Approval, Event, Identity, IllegalMove, State
from bot.inbox.jobs import Place
from tools import Money
from tools.core.proposal import Party

NEW = Approval(
    id="a" * 24,
    tool="cancel_order",
    title="Cancel",
    order_id="#W1",
    amount=Money(amount=Decimal(5), currency="USD"),
    customer="c",
    sealed_details="",
    identity=Identity.NOT_GIVEN,
    conversation="C1:1",
    place=Place(channel="C1"),
    authors=("U1",),
    offered_at=0,
    expires_at=1,
)


@settings(max_examples=300)
@given(st.lists(st.integers(0, 100), max_size=25))
def test_on_any_path_a_card_is_executed_at_most_once_and_only_on_the_terms_that_were_approved(choices):
    card, approved = NEW, None
    for choice in choices:
        possible = [event for event in Event if card.can(event)]
        for event in set(Event) - set(possible):
            with pytest.raises(IllegalMove):
                card.after(event, "t")
        if not possible:
            break
        event = possible[choice % len(possible)]
        card = card.after(event, "t")
        if event is Event.APPROVED:
            approved = card.action_id
        elif card.state is State.PENDING:
            approved = None
        if card.state is State.DONE:
            assert approved == card.action_id

    events = [step.event for step in card.steps]
    assert events.count(Event.EXECUTED) <= 1
    for final in (Event.REJECTED, Event.REPLACED, Event.WENT_STALE, Event.WITHDRAWN, Event.LOST_TRACK):
        if final in events:
            assert Event.APPROVED not in events[events.index(final) :]


@pytest.mark.parametrize(
    ("on_file", "emails", "phones", "expected"),
    [
        ("+44 7700 900123", [], [], Identity.NOT_GIVEN),
        ("+44 7700 900123", ["A@Example.com"], [], Identity.MATCH),
        ("+44 7700 900123", [], ["07700 900123"], Identity.MATCH),
        ("+44 7700 900123", ["b@example.com"], ["07700 900123"], Identity.MISMATCH),
        ("+44 7700 900123", ["a@example.com", "b@example.com"], [], Identity.MISMATCH),
        ("+44 7700 900123", ["a@example.com"], ["07700 900999"], Identity.MISMATCH),
        ("+1 608 555 0142", [], ["708-555-0142"], Identity.MISMATCH),
        ("+1 608 555 0142", [], ["555-0142"], Identity.MISMATCH),
        (None, ["a@example.com"], ["07700 900999"], Identity.MATCH),
        (None, [], ["07700 900999"], Identity.MISMATCH),
    ],
)
def test_identity(on_file, emails, phones, expected):
    assert (
        check_identity(Party(id="1", name="A", email="a@example.com", phone=on_file), emails, phones)
        is expected
    )
