"""Every part of a message is read, and only what its author wrote counts as their own."""

from io import BytesIO

import docx
import pytest

from bot.fake_slack.files import Upload, text_file
from bot.fake_slack.payloads import link_preview, pasted_table
from bot.handlers.messages.reading import _beginning
from bot.slack.client.messages import files_of, text_of
from tests.knowledge.files import drawn_pdf
from tests.support.office import AGENT, COLLEAGUE, GUEST, OTHER_BOT, SUPPORT
from tests.support.small_shop import DELIVERED, EMAIL, MUG, PENDING
from tools.values.pasted import own_words

CELLS = [["Order", "Email", "Qty"], [DELIVERED, EMAIL, 0], ["a < b", None, 2.5]]
ROWS = f"> Order | Email | Qty\n> {DELIVERED} | {EMAIL} | 0\n> a < b |  | 2.5"


def rich(*runs):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(runs)}]}


def words(text, kind="text"):
    return {"type": kind, "text": text}


@pytest.mark.parametrize(
    ("parts", "read"),
    [
        ({"attachments": [pasted_table(CELLS)]}, ROWS),
        ({"blocks": [rich(words("check these")), *pasted_table(CELLS)["blocks"]]}, ROWS),
        (
            {
                "attachments": [
                    {
                        "pretext": "New",
                        "title": "Mug",
                        "fallback": "New: Mug",
                        "fields": [{"title": "Qty", "value": 2}],
                    }
                ]
            },
            "> New\n> Mug\n> Qty: 2",
        ),
        ({"attachments": [{"fallback": "Only this"}]}, "> Only this"),
        (
            {
                "attachments": [
                    {
                        "is_share": True,
                        "author_name": "Lead",
                        "text": "*Hi* you",
                        "message_blocks": [{"message": {"blocks": [rich(words("Hi you"))]}}],
                    }
                ]
            },
            "> *Hi* you",
        ),
        (
            {
                "bot_id": "B1",
                "blocks": [
                    {"type": "section", "text": words("*check these*", "mrkdwn")},
                    {
                        "type": "context",
                        "elements": [{"type": "image", "alt_text": "logo"}, words("Urgent", "plain_text")],
                    },
                    rich(
                        words("see "), {"type": "link", "url": "https://a.example/?x=1&y=2", "text": "this"}
                    ),
                ],
            },
            "> Urgent\n> see this (https://a.example/?x=1&y=2)",
        ),
        (
            {"attachments": [link_preview("https://a.example", "Help", "Call\nus")]},
            "> (link preview) Help\n> (link preview) Call us",
        ),
    ],
)
def test_each_other_part_is_quoted_once(parts, read):
    message = {"text": "check these", **parts}
    assert text_of(message, "U0BOT") == f"check these\n{read}"
    assert own_words(text_of(message, "U0BOT")) == "check these"
    assert files_of(message) == ()


async def test_a_pasted_table_is_scrubbed_and_a_part_without_words_is_named(desk):
    picture = {"type": "image", "image_url": "https://a.example/x.png", "alt_text": "the receipt"}
    thread = await desk.asks("check these", attachments=[pasted_table(CELLS)], blocks=[picture])
    assert f"> {DELIVERED} | [EMAIL_1] (of [CUSTOMER_1]) | 0" in desk.model.last_prompt
    assert "I did not read the receipt" in thread.answer


async def test_the_shortcut_reads_an_alert_that_has_no_text(desk):
    alert = {"title": "Late parcel", "fields": [{"title": "Order", "value": DELIVERED}]}
    await desk.shortcuts(await desk.slack.say(OTHER_BOT, SUPPORT, "", attachments=[alert]))
    assert f"> Late parcel\n> Order: {DELIVERED}" in desk.model.last_prompt


async def test_a_preview_is_nobodys_contact_but_a_forward_is(desk):
    preview = link_preview("https://carrier.example", "Help", "Write to help@carrier.example")
    for attachment, doubted in ((preview, False), (preview | {"is_share": True}, True)):
        desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
        thread = await desk.asks(f"return the mug of {DELIVERED} for {EMAIL}", attachments=[attachment])
        assert ("mismatch" in thread.card.all_text) == doubted


async def test_a_clerk_may_post_through_an_app_and_a_bot_may_not_ask(desk):
    assert len((await desk.asks("hello there", through_app="B0MACROS")).replies) == 1
    assert (await desk.asks("hello there", user=OTHER_BOT)).replies == []


async def test_a_group_direct_message_works_like_a_channel(desk):
    thread = await desk.asks("hello there", channel=desk.slack.directory.group_dm([AGENT, COLLEAGUE]).id)
    await thread.says("and then?")
    assert len(desk.model.requests) == len(thread.replies) == 2
    await desk.asks("hello there", channel=desk.slack.directory.group_dm([AGENT, GUEST]).id)
    assert len(desk.model.requests) == 2


async def test_a_deleted_request_gets_neither_answer_nor_card(desk):
    desk.model.will_call("cancel_order", order_id=PENDING, reason="no longer needed")
    go = desk.model.will_wait("The card is ready.")
    thread = await desk.starts(f"cancel {PENDING}, no longer needed")
    await desk.slack.until(lambda: len(desk.model.requests) == 2)
    await desk.slack.delete(thread.root)
    await desk.settled()
    go.set()
    assert desk.called("chat.") == []


async def test_a_deleted_follow_up_leaves_the_request(desk):
    waits = [desk.model.will_wait("Never sent.") for _ in range(2)]
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: desk.model.requests)
    slip = await desk.slack.say(AGENT, SUPPORT, "wrong thread", thread.root.ts)
    await desk.slack.until(lambda: len(desk.model.requests) == 2)
    await desk.slack.delete(slip)
    await desk.settled()
    [each.set() for each in waits]
    assert len(thread.replies) == 1
    assert "wrong thread" not in desk.model.last_prompt


async def test_a_download_follows_three_redirects_on_slacks_own_hosts(desk, bots):
    for hops, is_read in (
        ([desk.url] * 3, True),
        ([desk.url] * 4, False),
        ([desk.url.replace("127.0.0.1", "localhost")], False),
    ):
        desk.slack.files.redirects = hops
        thread = await desk.asks("summarise", files=[text_file("The mug broke.")])
        assert ("did not hand it over" not in thread.answer) == is_read
    assert len(desk.slack.files.downloads) == 1
    holds_files = bots.running[0].services.api.holds_files
    assert holds_files("https://files-origin.slack.com/x")
    assert not holds_files("http://files-origin.slack.com/x")


async def test_awkward_files_are_read(desk):
    letter = docx.Document()
    letter.add_paragraph("the mug broke")
    letter.save(word := BytesIO())
    pdf = drawn_pdf(lambda page: page.drawString(72, 700, "the mug broke on its way to my house."))
    for file in (
        text_file("the mug broke and " * 800),
        Upload("mail.html", b"<font>" * 500 + b"the mug broke", "text/html"),
        Upload("mail.html", b"<div>" * 900 + b"the mug broke", "text/html"),
        Upload("Letter.PDF", pdf, "application/pdf"),
        Upload("letter", word.getvalue(), "application/octet-stream", {"filetype": "docx"}),
    ):
        thread = await desk.asks("summarise", files=[file])
        assert "> the mug broke" in desk.model.last_prompt, file.name
        assert "did not read" not in thread.answer


@pytest.mark.parametrize("last", ["4539 1488 0343 6467", "ingrid@example.com", "77 Kestrel Lane"])
def test_a_cut_leaves_no_half_of_a_value(last):
    assert _beginning(f"Hi.\n{'and ' * 100}{last}", 400 + len(last)) == f"Hi.\n{'and ' * 100}".strip()


async def test_a_number_of_5000_digits_gets_an_answer(desk):
    number = "7" * 5000
    for text in (
        number,
        f"order #{number}",
        f"refund ${number} on {DELIVERED}",
        f"[PERSON_{number}]",
        f"ticket {number}",
    ):
        assert "went wrong" not in (await desk.asks(text)).answer, text[:20]
    for text in (number, f"order {number}", f"customer {number}", f"track {number}"):
        assert "went wrong" not in await desk.commands(f"/cs {text}"), text[:20]
