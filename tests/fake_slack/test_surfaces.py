"""Streams, App Home, shortcuts and files, driven by the real Slack SDK and Bolt."""

from dataclasses import replace

import aiohttp
import pytest

from bot.admin.manifest import manifest
from bot.fake_slack import NotPossible, email_file, text_file, voice_clip
from tests.fake_slack.kit import (
    AGENT,
    CARD,
    FORM,
    LEAD,
    OUTSIDER,
    SUPPORT,
    error_of,
    field,
    last,
    open_form,
    plain,
    post_card,
    reference,
    unknown_fields,
)

HOME = {"type": "home", "blocks": CARD}


def words(text):
    return {"type": "markdown_text", "text": text}


async def start_stream(workspace, client, **content):
    """Returns the live message, and the arguments that name it."""
    workspace.ack_seconds = 0
    asked = await workspace.say(AGENT, SUPPORT, "hello")
    reader = {"recipient_user_id": AGENT, "recipient_team_id": workspace.team_id}
    started = await client.chat_startStream(channel=SUPPORT, thread_ts=asked.ts, **reader, **content)
    return workspace.messages(SUPPORT, asked.ts)[-1], {"channel": SUPPORT, "ts": started["ts"]}


async def test_a_stream_grows_until_it_is_stopped_and_only_then_can_be_updated(workspace, client):
    step = {"type": "task_update", "id": "1", "title": "Looking", "status": "in_progress"}
    message, it = await start_stream(workspace, client, chunks=[step, words("It is ")])
    await client.chat_appendStream(**it, chunks=[step | {"status": "complete"}, words("on its way")])
    assert (message.text, message.steps) == ("It is on its way", [{"title": "Looking", "status": "complete"}])
    assert await error_of(client.chat_update(**it, text="x")) == "streaming_state_conflict"

    await client.chat_stopStream(**it, blocks=CARD)
    assert (message.streaming, list(message.buttons)) == (False, ["approve", "edit"])
    assert await error_of(client.chat_stopStream(**it)) == "message_not_in_streaming_state"
    await client.chat_update(**it, text="Done")
    assert (message.all_text, message.steps) == ("Done", [])


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"markdown_text": "x"}, "streaming_mode_mismatch"),
        ({"markdown_text": "x", "chunks": [words("x")]}, "cannot_provide_both_markdown_text_and_chunks"),
        ({"chunks": [words("x" * 12_000)]}, "msg_blocks_too_long"),
        ({"chunks": [words("x"), {"type": "task_update", "id": "1"}]}, "invalid_chunks"),
        ({"chunks": [{"type": "blocks", "blocks": [{"type": "carousel"}]}]}, "invalid_blocks"),
        ({"chunks": []}, "no_text"),
    ],
)
async def test_a_refused_addition_leaves_the_stream_as_it_was(workspace, client, more, code):
    message, it = await start_stream(workspace, client, chunks=[words("So far")])
    assert await error_of(client.api_call("chat.appendStream", json=it | more)) == code
    await client.chat_stopStream(**it)
    assert message.all_text == "So far\nSo far"


async def test_a_stream_needs_a_thread_and_a_reader_and_ends_by_itself(workspace, client):
    workspace.stream_seconds = 0
    message, it = await start_stream(workspace, client, markdown_text="So far")
    late = client.chat_appendStream(**it, markdown_text="x")
    assert await error_of(late) == "message_not_in_streaming_state"
    in_thread = {"channel": SUPPORT, "thread_ts": message.thread_ts, "recipient_team_id": workspace.team_id}
    assert await error_of(client.api_call("chat.startStream", json=in_thread)) == "missing_recipient_user_id"
    assert (
        await error_of(client.api_call("chat.startStream", json={"channel": SUPPORT})) == "invalid_arguments"
    )


@pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")
async def test_a_status_lasts_until_the_bot_writes_in_its_thread(workspace, client):
    ts = (await post_card(workspace, client)).ts
    status = {"channel_id": SUPPORT, "thread_ts": ts, "status": "is looking"}
    await client.api_call("assistant.threads.setStatus", json=status)
    await post_card(workspace, client)
    assert workspace.status(SUPPORT, ts) == "is looking"
    await post_card(workspace, client, thread_ts=ts)
    assert workspace.status(SUPPORT, ts) is None


async def test_home_is_each_persons_own_and_its_clicks_have_no_channel(workspace, client, bot):
    await workspace.open_home(AGENT)
    assert unknown_fields(bot.bodies[-1], reference("shapes/events/AppHomeOpenedPayload")) == set()
    first = (await client.views_publish(user_id=AGENT, view=HOME))["view"]
    await client.views_publish(user_id=AGENT, view=HOME, hash=first["hash"])
    assert (
        await error_of(client.views_publish(user_id=AGENT, view=HOME, hash=first["hash"])) == "hash_conflict"
    )
    assert workspace.home(LEAD) is None
    with pytest.raises(NotPossible):
        await workspace.click(LEAD, workspace.home(AGENT), "approve")

    await workspace.click(AGENT, workspace.home(AGENT), "approve")
    click = last(bot, "block_actions")
    assert (click["view"]["type"], click["actions"][0]["value"]) == ("home", "v1")
    assert not {"channel", "message", "response_url"} & click.keys()
    await client.views_open(trigger_id=click["trigger_id"], view=FORM)
    assert workspace.modal(AGENT).title == "Edit"


@pytest.mark.parametrize(
    "change",
    [
        {"title": plain("Home")},
        {"blocks": [{"type": "divider"}] * 101},
        {"blocks": [{"type": "markdown", "text": "x"}]},
        {"blocks": [field("limit", "number_input", is_decimal_allowed=True)]},
    ],
)
async def test_home_takes_only_what_slack_draws_there(client, change):
    assert await error_of(client.views_publish(user_id=AGENT, view=HOME | change)) == "invalid_arguments"


async def test_modals_stack_three_deep(workspace, client, bot):
    async def trigger():
        await workspace.click(AGENT, workspace.modal(AGENT), "edit")
        return last(bot, "block_actions")["trigger_id"]

    view = FORM | {"blocks": CARD}
    await client.views_update(view_id=(await open_form(workspace, client, bot))["view"]["id"], view=view)
    assert await error_of(client.views_open(trigger_id=await trigger(), view=view)) == "invalid_trigger_id"
    for _ in range(2):
        await client.views_push(trigger_id=await trigger(), view=view)
    assert await error_of(client.views_push(trigger_id=await trigger(), view=view)) == "push_limit_reached"


async def test_the_app_has_what_its_manifest_asks_for_and_no_more(workspace, bot):
    workspace.install(manifest("/shop"))
    message = await workspace.say(LEAD, SUPPORT, "a customer wrote")
    await workspace.shortcut(AGENT, message, "ask_about_message")
    body = last(bot, "message_action")
    assert (body["user"]["id"], body["message"]["text"]) == (AGENT, "a customer wrote")
    for user, callback_id in ((AGENT, "other"), (OUTSIDER, "ask_about_message")):
        with pytest.raises(NotPossible):
            await workspace.shortcut(user, message, callback_id)
    with pytest.raises(NotPossible, match="Try /shop help"):
        await workspace.command(AGENT, SUPPORT, "/cs help")


async def test_files_are_described_with_slacks_fields(workspace, client, bot):
    email = email_file("A Buyer <buyer@example.com>", "My order", "Where is it?")
    await workspace.say(AGENT, SUPPORT, "", files=[text_file("hi"), email, voice_clip("cancel it")])
    known = [reference(f"shapes/api/{name}") for name in ("files.info", "conversations.history")]
    known = [known[0]["file"], *known[1]["messages"][0]["files"]]
    assert bot.events()[-1]["subtype"] == "file_share"
    for file in bot.events()[-1]["files"]:
        assert unknown_fields(file, *known) == set()

    (withheld,) = (await workspace.say(AGENT, SUPPORT, "", files=[replace(email, withheld=True)])).files
    assert withheld.keys() == {"id", "file_access"}
    assert (await client.files_info(file=withheld["id"]))["file"]["plain_text"] == "Where is it?"


async def test_a_download_without_the_token_or_the_scope_is_a_sign_in_page(workspace, bot):
    (file,) = (await workspace.say(AGENT, SUPPORT, "", files=[text_file("订单", "a b/c.txt")])).files

    async def download(token):
        headers = {"Authorization": f"Bearer {token}"}
        async with aiohttp.request("GET", file["url_private_download"], headers=headers) as response:
            assert response.status == 200
            return await response.text()

    assert await download(workspace.bot_token) == "订单"
    assert "Sign in" in await download("xoxb-wrong")
    workspace.scopes = {"chat:write"}
    assert "Sign in" in await download(workspace.bot_token)
