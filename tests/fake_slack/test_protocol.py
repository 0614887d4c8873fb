"""The local workspace, driven by the real Slack SDK and Bolt."""

import asyncio
import json

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.fake_slack import NotPossible
from tests.fake_slack.kit import (
    AGENT,
    FORM,
    GUEST,
    LEAD,
    OTHER_BOT,
    OUTSIDER,
    SUPPORT,
    button,
    error_of,
    field,
    last,
    open_form,
    option,
    plain,
    post_card,
    reference,
    unknown_fields,
)
from tests.support.data import shared_data


async def test_a_mention_arrives_as_two_events_in_slacks_markup(workspace, bot):
    typed = "@Countersign is a<b & ann@example.com at https://x.example/?a=1&b=2, @Team lead? #W12 #support"
    message = await workspace.say(AGENT, SUPPORT, typed)

    assert sorted(event["type"] for event in bot.events()) == ["app_mention", "message"]
    assert len({body["event_id"] for body in bot.bodies}) == 2
    assert {(event["ts"], event["text"]) for event in bot.events()} == {(message.ts, message.text)}
    assert message.text == (
        f"<@{workspace.bot_user_id}> is a&lt;b &amp; <mailto:ann@example.com|ann@example.com> "
        f"at <https://x.example/?a=1&amp;b=2>, <@{LEAD}>? #W12 <#{SUPPORT}|support>"
    )


async def test_the_bot_hears_only_what_slack_would_tell_it(workspace, bot):
    await workspace.say(AGENT, "CAWAY", "@Countersign hello")
    await workspace.say(AGENT, workspace.dm(AGENT), "@Countersign hello")
    workspace.scopes = {"app_mentions:read"}
    await workspace.say(AGENT, SUPPORT, "@Countersign hello")

    heard = [(event["type"], event.get("channel_type")) for event in bot.events()]
    assert heard == [("message", "im"), ("app_mention", None)]


async def test_events_tell_outsiders_bots_and_files_apart(workspace, bot):
    await workspace.say(OUTSIDER, "CSHARED", "hello")
    await workspace.say(OTHER_BOT, SUPPORT, "alert")
    await workspace.say(AGENT, SUPPORT, "", files=[{"id": "F1", "name": "box.png"}])

    outsider, other_bot, upload = bot.events()
    assert outsider["user_team"] == "TELSEWHERE"
    assert bot.bodies[0]["is_ext_shared_channel"]
    assert other_bot["bot_id"] not in (None, workspace.bot_id)
    assert upload["subtype"] == "file_share"


async def test_an_event_is_retried_until_acknowledged_or_given_up(workspace, bot):
    if bot.mode == "socket":
        workspace.ack_seconds = 0.3  # a failure there is only ever seen as silence
    bot.failures = 4
    await workspace.say(AGENT, SUPPORT, "lost")
    assert bot.retries == [0, 1, 2, 3]
    assert [body["event"]["text"] for body in workspace.unacknowledged] == ["lost"]

    bot.failures = 1
    message = await workspace.say(AGENT, SUPPORT, "kept")
    await workspace.redeliver(message)
    assert bot.retries[4:] == [0, 1, 0]
    assert len({body["event_id"] for body in bot.bodies[4:]}) == 1


async def test_edits_and_deletions_come_as_events_the_bots_own_too(workspace, client, bot):
    question = await workspace.say(AGENT, SUPPORT, "first")
    card = await post_card(workspace, client, thread_ts=question.ts)
    await client.chat_update(channel=SUPPORT, ts=card.ts, text="Done")
    await workspace.until(lambda: len(bot.bodies) == 3)
    assert (card.text, card.buttons) == ("Done", {})
    assert any(event.get("message", {}).get("bot_id") == workspace.bot_id for event in bot.events())

    await workspace.edit(question, "second")
    edit = bot.events()[-1]
    assert (edit["previous_message"]["text"], edit["message"]["text"]) == ("first", "second")
    await workspace.delete(question)
    assert bot.events()[-1]["message"]["subtype"] == "tombstone"
    await workspace.delete(card)
    assert bot.events()[-1]["deleted_ts"] == card.ts
    assert workspace.messages(SUPPORT, question.ts) == []


async def test_a_command_is_answered_in_the_ack_and_through_its_url(workspace, bot):
    bot.ack = {"text": "One moment"}
    assert await workspace.command(AGENT, "CAWAY", "/cs order 1") == {"text": "One moment"}
    assert (bot.bodies[0]["command"], bot.bodies[0]["text"]) == ("/cs", "order 1")

    hook = AsyncWebhookClient(bot.bodies[0]["response_url"], retry_handlers=[])
    answers = [await hook.send(text="Order 1", response_type="in_channel") for _ in range(6)]

    assert [answer.body for answer in answers] == ["ok"] * 5 + ["used_url"]
    shown = [(message.text, message.visible_to) for message in workspace.messages("CAWAY")]
    assert shown == [("One moment", AGENT), ("/cs order 1", None)] + [("Order 1", None)] * 5


async def test_a_command_without_an_ack_is_not_retried_and_the_person_is_told(workspace, bot):
    workspace.ack_seconds, bot.failures = 0.3, 1
    assert await workspace.command(AGENT, SUPPORT, "/cs help") is None
    (notice,) = workspace.messages(SUPPORT)
    assert "did not respond" in notice.text
    assert (notice.from_bot, len(bot.bodies)) == (False, 1)


async def test_a_click_can_be_answered_beside_the_card_or_in_its_place(workspace, client, bot):
    question = await workspace.say(AGENT, SUPPORT, "return it")
    card = await post_card(workspace, client, thread_ts=question.ts)
    assert "Tea & cups" in card.all_text
    await workspace.click(LEAD, card, "approve")
    click = last(bot, "block_actions")
    assert (click["actions"][0]["value"], click["container"]["thread_ts"]) == ("v1", question.ts)

    hook = AsyncWebhookClient(click["response_url"], retry_handlers=[])
    await hook.send_dict({"text": "Not you", "replace_original": False, "thread_ts": question.ts})
    assert [message.visible_to for message in workspace.messages(SUPPORT, question.ts)] == [None, LEAD]
    await hook.send(text="Approved", replace_original=True)
    assert (card.text, card.buttons) == ("Approved", {})
    workspace.response_url_seconds = 0
    assert (await hook.send(text="Late")).body == "expired_url"

    with pytest.raises(NotPossible):
        await workspace.click(LEAD, card, "approve")
    await workspace.click(LEAD, card, "approve", value="stale")
    assert last(bot, "block_actions")["actions"][0]["value"] == "stale"


async def test_a_trigger_opens_one_modal_and_only_in_time(workspace, client, bot):
    await open_form(workspace, client, bot)
    used = last(bot, "block_actions")["trigger_id"]
    assert await error_of(client.views_open(trigger_id=used, view=FORM)) == "exchanged_trigger_id"
    workspace.trigger_seconds = 0
    assert await error_of(open_form(workspace, client, bot)) == "expired_trigger_id"


async def test_a_form_keeps_initial_values_and_follows_the_ack(workspace, client, bot):
    opened = (await open_form(workspace, client, bot))["view"]
    assert (await workspace.submit(AGENT, {"note": ""}))["errors"] == {"note": "This field is required."}
    assert not any(body.get("type") == "view_submission" for body in bot.bodies)

    bot.ack = {"response_action": "errors", "errors": {"to": "Not for gifts"}}
    await workspace.submit(AGENT, {"items": ["cup"]})
    assert workspace.modal(AGENT).errors == {"to": "Not for gifts"}
    values = last(bot, "view_submission")["view"]["state"]["values"]
    assert values["note"]["it"]["value"] == "too small"
    assert values["to"]["it"]["selected_option"] == option("card")
    assert values["items"]["it"]["selected_options"] == [option("cup")]

    bot.ack = {"response_action": "update", "view": FORM | {"title": plain("Changed")}}
    await workspace.submit(AGENT, {})
    stale = client.views_update(view_id=opened["id"], hash=opened["hash"], view=FORM)
    assert await error_of(stale) == "hash_conflict"
    bot.ack = {"response_action": "push", "view": FORM | {"title": plain("On top")}}
    await workspace.submit(AGENT, {})
    assert workspace.modal(AGENT).title == "On top"

    bot.ack = {}
    assert await workspace.submit(AGENT, {}) == {}
    assert workspace.modal(AGENT).title == "Changed"
    await workspace.close_modal(AGENT)
    assert workspace.modal(AGENT) is None
    assert last(bot, "view_closed")["view"]["id"] == opened["id"]


async def test_an_event_goes_to_one_of_several_connections(slack, workspace, client):
    async def acknowledge(socket, got):
        async for frame in socket:
            got.append(frame.json())
            await socket.send_json({"envelope_id": frame.json()["envelope_id"]})

    url = (await client.apps_connections_open(app_token=workspace.app_token))["url"]
    async with aiohttp.ClientSession() as http, http.ws_connect(url) as one, http.ws_connect(url) as two:
        assert [(await socket.receive_json())["type"] for socket in (one, two)] == ["hello", "hello"]
        first, second = [], []
        readers = [asyncio.create_task(acknowledge(*pair)) for pair in ((one, first), (two, second))]
        await asyncio.gather(*(workspace.say(AGENT, SUPPORT, str(number)) for number in range(40)))
        for reader in readers:
            reader.cancel()
    assert first and second
    assert len(first) + len(second) == 40


async def test_history_pages_by_cursor_and_time(workspace, client):
    async def post(text, **rest):
        return (await client.chat_postMessage(channel=SUPPORT, text=text, **rest))["ts"]

    parent = await post("parent")
    metadata = {"event_type": "reply", "event_payload": {"id": "7"}}
    replies = [await post(f"reply {number}", thread_ts=parent, metadata=metadata) for number in range(4)]
    await client.chat_postEphemeral(channel=SUPPORT, user=AGENT, text="private", thread_ts=parent)
    later = await post("later")

    pages = await client.conversations_replies(channel=SUPPORT, ts=parent, oldest=replies[0], limit=3)
    assert [[m["ts"] for m in page["messages"]] async for page in pages] == [
        [parent, *replies[1:3]],
        [replies[3]],
    ]
    full = await client.conversations_replies(channel=SUPPORT, ts=parent, include_all_metadata=True)
    assert full["messages"][1]["metadata"] == metadata
    top = (await client.conversations_history(channel=SUPPORT))["messages"]
    assert [(m["ts"], m.get("reply_count")) for m in top] == [(later, None), (parent, 4)]


async def test_the_directory_shows_guests_outsiders_and_sharing(workspace, client):
    assert (await client.users_info(user=GUEST))["user"]["is_restricted"]
    assert (await client.users_info(user=OUTSIDER))["user"]["team_id"] != workspace.team_id
    assert (await client.conversations_info(channel="CSHARED"))["channel"]["is_ext_shared"]
    assert (await client.usergroups_users_list(usergroup="SLEADS"))["users"] == [LEAD]
    assert (await client.conversations_open(users=[LEAD]))["channel"]["id"] == workspace.dm(LEAD)


def section(text, **rest):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **rest}


@pytest.mark.parametrize(
    "blocks",
    [
        [{"type": "divider"}] * 51,
        [section("")],
        [section("x" * 3001)],
        [section("a", block_id="same"), section("b", block_id="same")],
        [{"type": "section", "fields": [plain("x")] * 11}],
        [{"type": "header", "text": plain("x" * 151)}],
        [{"type": "header", "text": {"type": "mrkdwn", "text": "x"}}],
        [{"type": "context", "elements": [plain("x") | {"verbatim": True}]}],
        [{"type": "actions", "elements": []}],
        [{"type": "actions", "elements": [button("same"), button("same")]}],
        [{"type": "actions", "elements": [button("a", value="x" * 2001)]}],
        [{"type": "actions", "elements": [button("a", style="default")]}],
        [{"type": "markdown", "text": "x" * 7000}] * 2,
        [field("to", "static_select", options=[option("a")], initial_option=option("b"))],
        [{"type": "carousel"}],
    ],
)
async def test_blocks_beyond_block_kits_limits_are_refused(workspace, client, blocks):
    assert (
        await error_of(client.chat_postMessage(channel=SUPPORT, text="x", blocks=blocks)) == "invalid_blocks"
    )
    assert "/blocks" in workspace.refusals[0].detail
    assert workspace.messages(SUPPORT) == []


async def test_refusals_use_the_codes_that_slack_documents(workspace, client):
    workspace.ack_seconds = 0
    theirs = (await workspace.say(AGENT, SUPPORT, "hello")).ts
    ours = (await post_card(workspace, client)).ts
    await client.reactions_add(channel=SUPPORT, timestamp=ours, name="eyes")
    here = {"channel": SUPPORT, "text": "x"}
    cases = [
        ("chat.postMessage", here | {"channel": "CNONE"}, "channel_not_found"),
        ("chat.postMessage", here | {"channel": "CSECRET"}, "channel_not_found"),
        ("chat.postMessage", here | {"channel": "CAWAY"}, "not_in_channel"),
        ("chat.postMessage", here | {"channel": "COLD"}, "is_archived"),
        ("chat.postMessage", here | {"text": ""}, "no_text"),
        ("chat.postMessage", here | {"blocks": "{"}, "invalid_blocks_format"),
        ("chat.postMessage", here | {"markdown_text": "x"}, "markdown_text_conflict"),
        ("chat.postMessage", here | {"thread_ts": "1.0"}, "cannot_reply_to_message"),
        ("chat.postEphemeral", here | {"user": "UNONE"}, "user_not_in_channel"),
        ("chat.update", here | {"ts": "1.0"}, "message_not_found"),
        ("chat.update", here | {"ts": theirs}, "cant_update_message"),
        ("chat.update", here | {"ts": ours, "text": "x" * 4001}, "msg_too_long"),
        ("chat.delete", here | {"ts": theirs}, "cant_delete_message"),
        ("conversations.replies", here | {"ts": "1.0"}, "thread_not_found"),
        ("conversations.history", here | {"cursor": "x"}, "invalid_cursor"),
        ("conversations.history", here | {"oldest": "x"}, "invalid_ts_oldest"),
        ("users.info", {"user": "UNONE"}, "user_not_found"),
        ("usergroups.users.list", {"usergroup": "SNONE"}, "no_such_subteam"),
        ("reactions.add", here | {"timestamp": ours, "name": "eyes"}, "already_reacted"),
        ("reactions.remove", here | {"timestamp": ours, "name": "x"}, "no_reaction"),
        ("views.open", {"trigger_id": "1", "view": json.dumps(FORM)}, "invalid_trigger_id"),
        ("views.update", {"view_id": "V1", "view": json.dumps(FORM)}, "not_found"),
        ("apps.connections.open", {}, "not_allowed_token_type"),
    ]
    for method, arguments, code in cases:
        assert await error_of(client.api_call(method, data=arguments)) == code
    assert await error_of(client.api_call("chat.shout")) == "unknown_method"
    client.token = "xoxb-wrong"
    assert await error_of(client.auth_test()) == "invalid_auth"
    assert [refusal[:2] for refusal in workspace.refusals[:-2]] == [(m, code) for m, _, code in cases]
    for method, _, code in cases:
        assert code in reference(f"methods/{method}")["errors"]


async def test_answers_and_scopes_match_slacks_reference(workspace, client):
    ts = (await post_card(workspace, client)).ts
    here = {"channel": SUPPORT, "text": "x"}
    calls = {
        "auth.test": {},
        "chat.postMessage": here | {"thread_ts": ts},
        "chat.postEphemeral": here | {"user": AGENT},
        "chat.update": here | {"ts": ts},
        "chat.getPermalink": here | {"message_ts": ts},
        "reactions.add": here | {"timestamp": ts, "name": "eyes"},
        "conversations.info": here,
        "conversations.open": {"users": AGENT},
        "conversations.history": here,
        "conversations.replies": here | {"ts": ts, "limit": 1},
        "users.info": {"user": AGENT},
        "usergroups.users.list": {"usergroup": "SLEADS"},
        "reactions.remove": here | {"timestamp": ts, "name": "eyes"},
        "chat.delete": here | {"ts": ts},
    }
    # Each reference lacks some of a message's fields, so a message is held against all of them.
    messages = [reference(f"shapes/api/conversations.{name}")["messages"] for name in ("history", "replies")]
    for method, arguments in calls.items():
        workspace.scopes = set()
        if scopes := reference(f"methods/{method}")["bot_scopes"]:
            assert await error_of(client.api_call(method, params=arguments)) == "missing_scope"
        workspace.scopes = set(scopes)
        answer = (await client.api_call(method, params=arguments)).data
        shapes = [reference(f"shapes/api/{method}"), {"message": messages, "messages": messages}]
        assert unknown_fields(answer, *shapes) == set(), method


async def test_payloads_have_only_fields_that_slack_sends(workspace, client, bot):
    question = await workspace.say(AGENT, SUPPORT, "@Countersign hello")
    await workspace.click(AGENT, await post_card(workspace, client, thread_ts=question.ts), "approve")
    await workspace.command(AGENT, SUPPORT, "/cs help")
    await open_form(workspace, client, bot)
    await workspace.submit(AGENT, {})
    outsiders = await workspace.say(OUTSIDER, "CSHARED", "@Countersign hello")
    await workspace.edit(outsiders, "hello again")
    await workspace.delete(outsiders)

    folder = shared_data("slack")
    paths = [
        *folder.glob("shapes/events/*"),
        *folder.glob("shapes/interactions/*"),
        *folder.glob("recorded/*"),
    ]
    known = [json.loads(path.read_text()) for path in paths]
    known = [body for item in known for body in (item if isinstance(item, list) else [item])]
    for body in bot.bodies:
        same_kind = [other for other in known if other.get("type", "") in (body.get("type"), "")]
        assert unknown_fields(body, *same_kind) == set()


async def test_faults_strike_once_each(workspace, client):
    for how in ("rate_limit", "server_error", "cut_after_work"):
        workspace.fail_next("chat.postMessage", how)

    with pytest.raises(SlackApiError) as limited:
        await post_card(workspace, client)
    assert (limited.value.response.status_code, limited.value.response.headers["Retry-After"]) == (429, "1")
    with pytest.raises(SlackApiError) as broken:
        await post_card(workspace, client)
    assert (broken.value.response.status_code, workspace.messages(SUPPORT)) == (500, [])
    with pytest.raises(aiohttp.ClientError):
        await post_card(workspace, client)
    assert len(workspace.messages(SUPPORT)) == 1
    await post_card(workspace, client)
    assert [call.method for call in workspace.calls] == ["chat.postMessage"] * 4


async def test_until_says_what_it_saw_when_time_runs_out(workspace, client):
    await post_card(workspace, client)
    with pytest.raises(TimeoutError, match="Tea & cups"):
        await workspace.until(lambda: workspace.modal(AGENT), timeout=0.05)
