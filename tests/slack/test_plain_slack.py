"""A Slack API that has only the basic methods, and turns down the rest in a way of its own."""

import pytest
from aiohttp import web

from bot.fake_slack.api import Api
from bot.handlers.messages import progress
from tests.support.office import AGENT, GUEST, OUTSIDER, SUPPORT
from tests.support.small_shop import DELIVERED, MUG

BASIC = {"chat.postMessage", "chat.update", "chat.postEphemeral", "users.info", "conversations.info"}
ANSWERS = {
    "bare ok": lambda: web.json_response({"ok": True}),
    "not ok": lambda: web.json_response({"ok": False}),
    "unknown method": lambda: web.json_response({"ok": False, "error": "unknown_method"}),
    "404": lambda: web.Response(status=404, text="404: Not Found"),
    "501": lambda: web.Response(status=501, text="<p>Unsupported</p>", content_type="text/html"),
}


def answer_instead(monkeypatch, instead):
    serve = Api._serve

    async def serving(self, name, request, key=None):
        answer = None if key else instead(name, request)
        return await serve(self, name, request, key) if answer is None else answer

    monkeypatch.setattr(Api, "_serve", serving)


@pytest.mark.parametrize("how", ANSWERS)
async def test_every_request_gets_its_one_answer(desk, monkeypatch, how):
    answer_instead(monkeypatch, lambda method, _: None if method in BASIC else ANSWERS[how]())
    for name in ("SIGN_SECONDS", "STATUS_SECONDS", "LIVE_SECONDS"):
        monkeypatch.setattr(progress, name, 0.02)

    go = desk.model.will_wait("Only once.")
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: thread.replies)
    go.set()
    await desk.settled()
    assert [each.text for each in thread.replies] == ["Only once."]
    assert len(desk.model.requests) == 1

    root = await desk.slack.say(AGENT, SUPPORT, "a thread that the bot is called into")
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    go = desk.model.will_wait("")
    await desk.slack.say(AGENT, SUPPORT, f"@Countersign return the mug of {DELIVERED}", root.ts)
    await desk.slack.until(lambda: desk.slack.messages(SUPPORT, root.ts)[-1].from_bot)
    go.set()
    await desk.settled()
    buttons = [name for each in desk.slack.messages(SUPPORT, root.ts) for name in each.buttons]
    assert (buttons.count("approval_approve"), buttons.count("turn_stop")) == (1, 0)

    await desk.slack.open_home(AGENT)
    assert "Open cards" in await desk.commands("/cs queue")
    assert "did not open the form" in await desk.commands(f"/cs return {DELIVERED}")


async def test_a_profile_that_names_no_team_goes_by_the_team_of_the_message(desk, monkeypatch):
    def bare_profile(method, request):
        user = request.query.get("user")
        profile = {"ok": True, "user": {"id": user, "is_restricted": user == GUEST}}
        return web.json_response(profile) if method == "users.info" else None

    answer_instead(monkeypatch, bare_profile)
    for user in (AGENT, GUEST, OUTSIDER):
        assert ("Ingrid" in (await desk.asks(DELIVERED, user)).answer) == (user == AGENT)
