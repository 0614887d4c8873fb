"""The lead's pages say what happened in plain words, and fit a phone."""

from bot.console.formats import prose
from bot.handlers.home.adjustments import document_id
from tests.support.console import BEARER
from tests.support.office import AGENT, COLLEAGUE, LEAD
from tests.support.small_shop import DELIVERED, MUG, PENDING, WATCH


async def test_the_audit_finds_rules_take_overs_and_people_and_shows_a_diff(warm_embedder, desk, console):
    home = await desk.opens_home(LEAD)
    await desk.presses(LEAD, home, "Add a document")
    await desk.submits(LEAD, name="Wrapping", **{"text.0": "Gifts\nWrapping is <b>$4</b>."})
    await desk.slack.close_modal(LEAD)
    await desk.slack.choose(LEAD, home, "desk_document:edit", document_id("Wrapping"))
    await desk.settled()
    await desk.submits(LEAD, **{"text.0": "Gifts\nWrapping is $5."})
    await desk.proposes("cancel_order", order_id=PENDING, reason="other")
    await desk.presses(COLLEAGUE, await desk.opens_home(COLLEAGUE), "Take over")
    name = (await console.bots.running[0].services.api.read("users.info", user=COLLEAGUE))["user"][
        "real_name"
    ]

    changed = (await console.get("/audit", event="document_changed")).text
    by_name = (await console.get("/audit.csv", user=f"@{name.lower()}")).text.splitlines()[1:]

    assert "<del>-Wrapping is &lt;b&gt;$4&lt;/b&gt;.</del><ins>+Wrapping is $5.</ins>" in changed
    assert all(f'<option value="{each}"' in changed for each in ("rules_changed", "taken_over"))
    assert [row.split(",")[2] for row in by_name] == ["taken_over"]
    assert "No entry matches" in await console.reads("/audit", user="nobody at all")


async def test_review_and_conversations_are_in_plain_words(desk, console):
    await desk.slack.command(AGENT, "C0SUPPORT", f"/cs cancel {PENDING}")
    await desk.settled()
    await desk.submits(AGENT, reason="other")
    await desk.presses(AGENT, await desk.opens_home(), "approval_reject")
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[WATCH, MUG])
    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, reason="damaged")
    desk.model.will_say("That is **not** allowed.")
    await desk.asks("may I?")

    review, conversations = await console.reads("/review"), await console.reads("/conversations")

    assert "Form: prepare a card" in review and f"Items: {WATCH}, {MUG}" in review
    assert "That is not allowed." in conversations
    assert not any(each in review + conversations for each in ("desk ", "['", "**", "pending"))


def test_markdown_brings_no_markup_of_its_own():
    drawn = prose("**<i>** [a](https://example.com) ![b](c) [PERSON_1]")
    assert drawn.startswith("<strong>&lt;i&gt;</strong> [a](https://example.com) ![b](c) <span")


async def test_every_tab_is_within_a_phones_width(desk, console):
    async with desk.page(width=1360) as view:
        await view.page.set_viewport_size({"width": 360, "height": 700})
        await view.page.set_extra_http_headers(BEARER)
        await view.page.goto(f"{console.http.base_url}/console/report")
        edges = await view.page.locator("nav a").evaluate_all(
            "all => all.map(a => a.getBoundingClientRect().right)"
        )
    assert len(edges) >= 7 and max(edges) <= 360
