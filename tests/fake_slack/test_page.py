"""The workspace's page, in Chromium, with a small Bolt app behind it."""

import asyncio
import re
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.admin.manifest import manifest
from bot.fake_slack import Channel, Person, Workspace, attach_page
from tests.support.browser import open_workspace

AGENT, LEAD, SUPPORT = "UAGENT", "ULEAD", "CSUPPORT"
pytestmark = pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")

REQUEST = "Check #W1001 and return the headphones"


def plain(text):
    return {"type": "plain_text", "text": text}


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


def button(label, **rest):
    return {"type": "button", "action_id": label.lower(), "text": plain(label), "value": "card-1", **rest}


def field(label, kind, *choices, **element):
    if choices:
        element["options"] = [{"text": plain(choice), "value": choice.lower()} for choice in choices]
    element |= {"type": kind, "action_id": "it"}
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element}


CARD = [
    {"type": "header", "text": plain(":package: Return for order #W1001")},
    {"type": "section", "text": mrkdwn("1 × *Headphones* (over-ear, wireless, black) · $342.81")},
    {
        "type": "section",
        "fields": [
            mrkdwn("*Refund*\n$342.81, once the parcel is back"),
            mrkdwn("*Goes to*\nVisa ending 4242"),
            mrkdwn("*Order status*\ndelivered → return requested"),
            mrkdwn("*Reason*\nNo longer needed"),
        ],
    },
    {"type": "divider"},
    {"type": "context", "elements": [mrkdwn(f":lock: Needs an approver · Asked by <@{AGENT}>")]},
    {
        "type": "actions",
        "elements": [button("Approve", style="primary"), button("Edit"), button("Reject", style="danger")],
    },
]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Edit the return"),
    "submit": plain("Save"),
    "close": plain("Cancel"),
    "blocks": [
        field("Items", "checkboxes", "Headphones", "Keyboard"),
        field("Reason", "static_select", "Damaged", "Unwanted"),
        field("Refund", "radio_buttons", "Card", "Credit"),
        field("Tags", "multi_static_select", "Gift", "Urgent") | {"optional": True},
        field("Note", "plain_text_input", initial_value="Unopened"),
    ],
}


def bolt_app(desk):
    app = AsyncApp(client=desk.client, signing_secret="unused", process_before_response=True)

    @app.event(re.compile(".*"))
    async def on_event():
        """The tests answer by themselves, when they choose to."""

    @app.shortcut("ask_about_message")
    @app.action("rate")
    async def on_gesture(ack, body):
        desk.gestures.append(body)
        await ack()

    @app.command("/cs")
    async def on_command(ack, command):
        await ack(f"You asked for {command['text']}")

    @app.action("edit")
    async def on_edit(ack, body):
        await desk.client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    @app.action("approve")
    async def on_approve(ack, body, respond):
        if body["user"]["id"] == LEAD:
            desk.rows[1]["status"] = "return requested"
            await respond(f"Approved by <@{LEAD}>", replace_original=True)
        else:
            await respond("Ask a lead", replace_original=False, thread_ts=body["container"]["thread_ts"])
        await ack()

    @app.view("form")
    async def on_submit(ack, view):
        desk.submitted = {block_id: state["it"] for block_id, state in view["state"]["values"].items()}
        if desk.submitted["note"]["value"] == "Unopened":
            await ack(response_action="errors", errors={"note": "Say what is wrong with it."})
        else:
            await ack()

    return app


@pytest.fixture
async def desk():
    people = [Person(AGENT, "Support agent"), Person(LEAD, "Team lead"), Person("UOTHER", "Other")]
    workspace = Workspace(people, [Channel(SUPPORT, "support"), Channel("CRETURNS", "returns")])
    row = {"customer": "A customer", "items": "Headphones", "total": "$342.81", "address": "1 Main Street"}
    rows = [row | {"order": f"#W{1000 + number}", "status": "delivered"} for number in range(3)]
    desk = SimpleNamespace(workspace=workspace, rows=rows, status=None, gestures=[])
    workspace.install(manifest())

    async def shop_rows():
        return rows

    app = web.Application()
    workspace.attach(app)
    attach_page(
        app,
        workspace,
        personas=[AGENT, LEAD],
        suggestions=[REQUEST, "/cs order W1001"],
        status=lambda: desk.status,
        shop_rows=shop_rows,
    )
    async with TestServer(app) as server:
        desk.url = str(server.make_url("/"))
        desk.client = AsyncWebClient(workspace.bot_token, base_url=f"{desk.url}workspace/api/")
        handler = AsyncSocketModeHandler(bolt_app(desk), workspace.app_token)
        await handler.connect_async()
        yield desk
        await handler.close_async()


async def post(desk, text="A card", **rest):
    await desk.client.chat_postMessage(channel=SUPPORT, text=text, **rest)


async def test_a_request_goes_from_a_suggestion_through_a_form_to_the_shop(desk):
    desk.status = "Downloading the model: 42%"
    async with open_workspace(desk.url) as view:
        await expect(view.banner).to_contain_text(re.compile("42%.*/cs already works"))
        await view.suggestions.last.click()
        await expect(view.bot_messages).to_contain_text(re.compile("Only visible to you.*order W1001"))
        desk.status = None
        await expect(view.banner).to_be_hidden()

        await view.suggestions.first.click()
        await expect(view.thread).to_contain_text(f"@Countersign {REQUEST}")
        thread = {"thread_ts": desk.workspace.messages(SUPPORT)[-1].ts}
        status = {"channel_id": SUPPORT, "status": "is looking it up"}
        await desk.client.api_call("assistant.threads.setStatus", json=thread | status)
        await expect(view.working).to_have_text("Countersign is looking it up")
        await post(desk, blocks=CARD, **thread)
        await expect(view.working).to_be_hidden()
        await expect(view.channel.get_by_test_id("replies")).to_contain_text("1 reply")

        await view.button("edit").click()
        await view.submit()
        await expect(view.field("items")).to_contain_text("This field is required.")
        for label in ("Keyboard", "Credit", "Urgent"):
            await view.modal.get_by_label(label).check()
        await view.modal.get_by_label("Reason").select_option("Damaged")
        await view.submit()
        await expect(view.field("note")).to_contain_text("Say what is wrong with it.")
        await view.modal.get_by_label("Note").fill("Cracked")
        await view.submit()
        await expect(view.modal).to_be_hidden()
        chosen = [desk.submitted[name]["selected_option"] for name in ("reason", "refund")]
        chosen += desk.submitted["items"]["selected_options"] + desk.submitted["tags"]["selected_options"]
        assert [option["value"] for option in chosen] == ["damaged", "credit", "keyboard", "urgent"]

        await view.button("approve").click()
        await expect(view.bot_replies.last).to_contain_text("Ask a lead")
        await view.become(LEAD)
        await expect(view.bot_replies).to_have_count(1)
        await view.button("approve").click()
        await expect(view.bot_replies).to_contain_text("Approved by @Team lead")

        await expect(view.page.get_by_test_id("shop-changes")).to_have_text("1")
        await view.open("shop")
        await expect(view.shop_rows.first).to_contain_text(
            re.compile("#W1001.*return requested.*was delivered")
        )
        await expect(await view.shop_row("W1002")).not_to_have_attribute("data-changed", "")
        await expect(view.shop_rows).to_have_count(1)
    assert desk.workspace.refusals == []


async def test_formatting_is_drawn_and_markup_in_text_stays_text(desk):
    tag = "<img src=x onerror=alert(1)>"
    await desk.workspace.say("UOTHER", SUPPORT, tag)
    await post(
        desk,
        "*bold _both_* ~gone~ `a*b*` gift_card_1 :x: <https://example.com|site> <javascript:alert(1)|trap> "
        "<!date^1700000000^{date_short}|never>\n&gt; quoted\n```\n*raw*\n```",
    )
    await post(
        desk, blocks=[{"type": "markdown", "text": "**Steps**\n1. Pack it\n2. [Send](javascript:x) it"}]
    )
    async with open_workspace(desk.url) as view:
        typed, slack_text, markdown = [view.channel.get_by_test_id("content").nth(n) for n in range(3)]
        await expect(typed).to_have_text(tag)
        drawn = {"strong em": "both", "s": "gone", "code": "a*b*", "a": "site", "blockquote": "quoted"}
        for selector, text in (drawn | {"pre": "*raw*"}).items():
            await expect(slack_text.locator(selector)).to_have_text(text)
        await expect(slack_text).to_contain_text(re.compile(r"gift_card_1 ❌ site trap Nov 1\d, 2023"))
        await expect(markdown.locator("ol li")).to_have_text(["Pack it", "Send it"])
        await expect(markdown.locator("a")).to_have_count(0)


async def test_typing_and_reading_are_not_disturbed_even_on_a_narrow_window(desk):
    await asyncio.gather(*(post(desk, f"Message {number}") for number in range(30)))
    async with open_workspace(desk.url, width=390, height=700) as view:
        composer, scroller = (view.channel.get_by_test_id(name) for name in ("composer", "scroller"))
        await composer.press_sequentially("@cou")
        for key in ("Enter", "a", "Shift+Enter", "b"):
            await composer.press(key)
        await expect(view.bot_messages.last).to_be_in_viewport()
        await scroller.evaluate(
            "node => new Promise(done => { node.addEventListener('scroll', done); node.scrollTop = 100 })"
        )
        await post(desk, "One more")
        await expect(view.bot_messages).to_have_count(31)
        assert await scroller.evaluate("node => node.scrollTop") == 100

        await view.open("dm")
        await expect(composer).to_have_value("")
        await view.open("support")
        await expect(composer).to_have_value("@Countersign a\nb")
        await composer.press("Enter")
        await view.reply("/cs help")
        await expect(view.toast).to_contain_text("Commands don't work in threads")
        await expect(view.thread.get_by_test_id("composer")).to_have_value("/cs help")
        assert await view.page.evaluate("document.body.scrollWidth") == 390
    assert desk.workspace.messages(SUPPORT)[-1].text == f"<@{desk.workspace.bot_user_id}> a\nb"


async def test_a_stream_thumbs_files_a_shortcut_and_home(desk):
    slack, client = desk.workspace, desk.client
    async with open_workspace(desk.url) as view:
        await view.attach("letter.txt", b"Please cancel it")
        await view.ask("see the letter")
        await expect(view.thread.get_by_test_id("file")).to_contain_text(re.compile("letter.txt.*cancel it"))

        reader = {"recipient_user_id": AGENT, "recipient_team_id": slack.team_id}
        step = {"type": "task_update", "id": "1", "title": "Looking it up", "status": "in_progress"}
        asked = slack.messages(SUPPORT)[-1]
        started = await client.chat_startStream(channel=SUPPORT, thread_ts=asked.ts, chunks=[step], **reader)
        await expect(view.thread.get_by_test_id("step")).to_have_text("Looking it up")
        sides = {f"{side}_button": {"text": plain(side), "value": side} for side in ("positive", "negative")}
        thumbs = {
            "type": "context_actions",
            "elements": [{"type": "feedback_buttons", "action_id": "rate", **sides}],
        }
        ending = [{"type": "markdown_text", "text": "It is **pending**."}]
        await client.chat_stopStream(channel=SUPPORT, ts=started["ts"], chunks=ending, blocks=[thumbs])
        await expect(view.bot_replies).to_contain_text("It is pending.")

        await view.thread.get_by_test_id("thumbs-down").click()
        await slack.until(lambda: desk.gestures)
        await view.channel.get_by_test_id("message").hover()
        await view.channel.get_by_label("Ask Countersign").click()
        await slack.until(lambda: desk.gestures[1:])
        rating, shortcut = desk.gestures
        assert (rating["actions"][0]["value"], shortcut["message_ts"]) == ("negative", asked.ts)

        await client.views_publish(user_id=AGENT, view={"type": "home", "blocks": CARD})
        await view.open("home")
        await view.home.get_by_test_id("action-edit").click()
        await expect(view.modal).to_contain_text("Edit the return")
    assert slack.refusals == []


async def test_the_page_answers_only_to_itself(desk):
    deed = {"user": AGENT, "channel": SUPPORT, "text": "hello"}
    foreign = [{"Origin": "https://example.com"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "example.com"}]
    async with aiohttp.ClientSession(desk.url) as http:

        async def status(method, path, **rest):
            async with http.request(method, f"/workspace/{path}", **rest) as response:
                return response.status

        for headers in foreign:
            assert await status("POST", "page/send", json=deed, headers=headers) == 403
            assert await status("GET", "page/shop", headers=headers) == 403
            assert await status("GET", "page/feed", headers=headers) == 403
        assert await status("POST", "page/send", data=deed) == 415
        assert await status("POST", "page/send", json=deed | {"text": 1}) == 400
        assert await status("POST", "page/send", json=deed | {"user": "UOTHER"}) == 409
        assert await status("POST", "page/send", json=deed | {"channel": desk.workspace.dm(LEAD)}) == 409
        assert await status("GET", "static/..%2Fpage.py") == 404
        assert desk.workspace.messages(SUPPORT) == []

        assert await status("POST", "page/send", json=deed) == 200
        async with http.get("/") as page:
            assert "default-src 'none'" in page.headers["Content-Security-Policy"]
