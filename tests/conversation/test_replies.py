"""From "tell the customer" through a click to one mail, or one comment on the ticket."""

from unittest.mock import AsyncMock

import pytest

from bot.admin.checks.connectors import check_mail
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tests.support.mail import open_mail
from tests.support.office import AGENT, LEAD
from tests.support.small_shop import DELIVERED, EMAIL, HEADPHONES, OTHERS, PENDING, PERSONAL, SHIPPED
from tools.model.helpdesk import Comment

SHIPPED_TEXT = f"Dear [PERSON_1],\n\nyour order {SHIPPED} has shipped. Grüße\n.\nBcc: nobody"
CANCELLED = f"Your order {PENDING} has been cancelled, and $60.00 was refunded."
CANCEL = ("cancel_order", {"order_id": PENDING, "reason": "no longer needed"})


@pytest.fixture
async def mail(monkeypatch):
    """Name it before `desk`, so that the bot starts with it."""
    async with open_mail(monkeypatch) as running:
        yield running


@pytest.fixture
def helpdesk(desk, bots):
    """The built-in one, whose tickets staff can link as they would another helpdesk's."""
    builtin = bots.running[0].services.helpdesk
    builtin.tickets_linked_in = lambda text: ["101"] if "ticket 101" in text else []
    builtin.add_note = AsyncMock()
    return builtin


def replying(desk, text=SHIPPED_TEXT, asked=f"tell the customer of {SHIPPED} where it is", **more):
    desk.model.will_propose("send_reply", text=text, **more)
    return desk.asks(asked)


def cancelling_and_replying(desk):
    desk.model.will(desk.model.calling(("send_reply", {"text": CANCELLED}), CANCEL)).will_say("")
    return desk.asks(f"cancel {PENDING} and tell her")


async def test_the_edited_text_reaches_the_orders_customer_once(mail, desk):
    thread = await replying(desk)
    assert all(part in thread.card.all_text for part in (EMAIL, "Dear Ingrid Okafor,"))
    assert mail.received == []

    text = SHIPPED_TEXT.replace("[PERSON_1]", "Ms Okafor")
    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, text=text)
    card, value = thread.card, thread.card.buttons["approval_approve"]["value"]
    await desk.slack.click(AGENT, card, "approval_approve")
    await desk.clicks(LEAD, card, value=value)

    ((to, message),) = mail.received
    assert (to, message["To"], message["Subject"]) == ([EMAIL], EMAIL, f"Your order {SHIPPED}")
    assert (message["From"], message["Bcc"], mail.texts) == ("Shop Help <help@shop.example>", None, [text])
    kept = (desk.model.seen + await desk.everything_in_redis()).lower()
    assert [each for each in PERSONAL if each in kept] == []


async def test_one_click_makes_the_change_and_then_tells_of_it(mail, desk, shop):
    thread = await cancelling_and_replying(desk)
    assert "Approve also approves" in thread.card.all_text
    await desk.clicks(AGENT, thread.card)
    assert (len(shop.writes), mail.texts) == (1, [CANCELLED])


async def test_a_reply_is_held_while_its_change_waits_for_an_approver(mail, desk, shop):
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    thread = await desk.asks(f"return the headphones in {DELIVERED}")
    desk.model.will_propose("send_reply", text="Wir haben Ihre Rücksendung angelegt.")
    await thread.says("tell her in German")
    await desk.clicks(AGENT, thread.card)
    assert (shop.writes, mail.received) == ([], [])
    assert "not sent yet" in thread.card.all_text

    await desk.clicks(LEAD, thread.cards[0])
    assert (len(shop.writes), len(mail.received)) == (1, 1)


@pytest.mark.parametrize("fate", ["reject", "edit"])
async def test_a_reply_falls_with_its_change(mail, desk, shop, fate):
    thread = await cancelling_and_replying(desk)
    value = thread.card.buttons["approval_approve"]["value"]
    await desk.clicks(AGENT, thread.cards[0], fate)
    if fate == "edit":
        await desk.submits(AGENT, reason="ordered by mistake")
    await desk.clicks(AGENT, thread.card, value=value)
    assert "No longer valid" in thread.card.all_text
    assert (shop.writes, mail.received) == ([], [])


@pytest.mark.parametrize(("ending", "mails"), [("settled", 1), ("failed", 0)])
async def test_a_reply_waits_for_its_refund_to_settle(mail, desk, shop, monkeypatch, ending, mails):
    monkeypatch.setattr("bot.approvals.timing.REFUND_FIRST_SECONDS", 0.1)
    refund = {"refund": "sent"}

    def with_refund(ask):
        async def answer(*arguments):
            return (await ask(*arguments)).model_copy(update=refund)

        return answer

    for name in ("apply", "find_receipt"):
        monkeypatch.setattr(shop.real, name, with_refund(getattr(shop.real, name)))
    thread = await cancelling_and_replying(desk)
    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await desk.slack.until(lambda: "Refund pending" in thread.cards[0].all_text)
    assert mail.received == []

    refund["refund"] = ending
    await desk.slack.until(lambda: not thread.card.buttons)
    await desk.settled()
    assert len(mail.received) == mails


async def test_a_lost_answer_is_called_unknown_and_never_sent_again(mail, desk):
    thread = await replying(desk)
    value = thread.card.buttons["approval_approve"]["value"]
    mail.refuses = "451 later"
    await desk.clicks(AGENT, thread.card)
    assert "Nothing was sent. Approve to try again" in thread.card.all_text

    mail.refuses, mail.hangs_up = None, True
    await desk.clicks(AGENT, thread.card)
    await desk.clicks(LEAD, thread.card, value=value)
    assert "may or may not have gone out" in thread.card.all_text
    assert len(mail.received) == 1


async def test_read_only_sends_nothing_from_an_earlier_card(mail, desk, bots):
    thread = await replying(desk)
    await bots.restart(COUNTERSIGN_READ_ONLY="true")
    await desk.clicks(AGENT, thread.card)
    assert "read-only" in thread.card.all_text
    assert mail.received == []


async def test_what_may_not_be_sent_gets_no_card(mail, desk):
    for text, more in [
        ("Hello.", {"to": "stranger@example.net"}),
        (f"Your order {SHIPPED} has been cancelled.", {}),
        ("We owe you $77.00.", {}),
    ]:
        assert (await replying(desk, text, **more)).cards == [], text

    for text in (f"Your orders {SHIPPED} and {OTHERS} are ours to handle.", "Dear [PERSON_1], hello."):
        desk.model.will_call("get_order", order_id=SHIPPED)
        assert (
            await replying(desk, text, f"see {OTHERS}, and then answer about {SHIPPED[2:]}")
        ).cards == [], text


async def test_a_strangers_parcel_stays_out_of_the_reply(mail, desk):
    desk.model.will_call("track_shipment", order_id=OTHERS).will_call("get_order", order_id=SHIPPED)
    thread = await replying(
        desk, f"Your tracking number is 44{OTHERS[2:]}123.", f"see {OTHERS[2:]}, answer {SHIPPED[2:]}"
    )
    assert thread.cards == []


async def test_doctor_tries_the_mail_server_and_sends_nothing(mail, monkeypatch):
    async def finding():
        (found,) = [each async for each in check_mail(load_settings())]
        return str(found)

    assert "Mail leaves through" in await finding()
    monkeypatch.setattr("bot.approvals.mail.THIS_MACHINE", ())
    assert "lacks STARTTLS" in await finding()
    assert mail.received == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SMTP_URL", "mail.shop.example"),
        ("SMTP_URL", "smtp://me:se/cret@mail.shop.example"),
        ("REPLY_FROM", ""),
        ("REPLY_FROM", "a@shop.example, b@shop.example"),
        ("REPLY_FROM", "Shop\nBcc: b@shop.example <a@shop.example>"),
    ],
)
async def test_a_wrong_mail_setting_is_named(mail, monkeypatch, name, value):
    monkeypatch.setenv(f"COUNTERSIGN_{name}", value)
    with pytest.raises(SetupError, match=name) as error:
        load_settings()
    assert "cret" not in str(error.value)


async def test_with_nowhere_to_send_the_settings_are_named(desk):
    thread = await replying(desk)
    assert thread.cards == []
    assert "COUNTERSIGN_SMTP_URL" in thread.answer


async def test_a_ticket_is_answered_tagged_and_solved_by_the_click_that_makes_its_change(
    desk, helpdesk, shop
):
    ticket = helpdesk.receive("Cancel", f"Please cancel {PENDING}.", "Ingrid Okafor", EMAIL)
    desk.model.will(desk.model.calling(CANCEL, ("send_reply", {"text": CANCELLED, "solve": True}))).will_say(
        ""
    )
    thread = await desk.asks("handle ticket 101")
    await desk.clicks(AGENT, thread.card)
    read = await helpdesk.read_ticket(ticket)
    assert [each.text for each in read.comments if each.ours] == [CANCELLED]
    assert (read.state, read.tags, len(shop.writes)) == ("solved", ["countersign_replied"], 1)


async def test_a_stranger_needs_an_approver_and_a_new_message_stops_the_click(desk, helpdesk):
    ticket = helpdesk.receive("Where", f"Where is {SHIPPED}?", "Mara Quist", "mara@example.net")
    thread = await replying(desk, f"Order {SHIPPED} has shipped.", "answer ticket 101")
    await desk.clicks(AGENT, thread.card)
    assert "not the order's customer" in thread.whispers(AGENT)[-1].all_text

    helpdesk.receive_follow_up(ticket, "Never mind.")
    await desk.clicks(LEAD, thread.card)
    assert "has written again" in thread.card.all_text
    assert not any(each.ours for each in (await helpdesk.read_ticket(ticket)).comments)


async def test_an_internal_note_stays_out_of_the_reply(desk, helpdesk, monkeypatch):
    ticket = await helpdesk.read_ticket(
        helpdesk.receive("Where", f"Where is {SHIPPED}?", "Ingrid Okafor", EMAIL)
    )
    note = Comment(
        by="internal note",
        at=ticket.comments[0].at,
        text="She complains every single month. Offer $15.00 at most.",
    )

    async def read(_id):
        return ticket.model_copy(update={"comments": [*ticket.comments, note]})

    monkeypatch.setattr(helpdesk, "read_ticket", read)
    for text, cards in [
        ("We know she complains every single month.", 0),
        ("Have $15.00.", 0),
        ("It has shipped.", 1),
    ]:
        assert len((await replying(desk, text, "answer ticket 101")).cards) == cards, text
