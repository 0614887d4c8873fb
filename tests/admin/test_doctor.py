"""Each check against the local workspace, a real Redis and a model behind HTTP."""

import json
from pathlib import Path

import pytest
from aiohttp import web

from bot.admin.checks.storage import check_redis
from bot.admin.doctor import examine
from bot.app.web import listening
from bot.config.settings import load_settings
from bot.knowledge import KnowledgeBase, add_sample_policy
from bot.privacy.keyring import open_keyring
from tests.knowledge.calibration import AbsentEmbedder
from tests.support import redis_servers
from tests.support.gorgias import open_gorgias
from tests.support.loyalty import Loyalty
from tests.support.office import APPROVALS, GUEST, LEAD, LEADS_GROUP, PARTNERS, RETURNS, SECRET, SUPPORT
from tests.support.process import countersign
from tests.support.small_shop import small_shop
from tests.support.zendesk import open_zendesk
from tests.tools.shops.shopify.standin.store import CLIENT_ID, CLIENT_SECRET, Store
from tools.shops.builtin import BuiltinShop


@pytest.fixture(autouse=True)
def installed(office, monkeypatch, tmp_path):
    environment = office.environment(tmp_path / "data") | {"SLACK_APP_TOKEN": office.slack.app_token}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for _ in range(2):
        office.model.will_call("get_order", order_id="#W4815162")
    office.model.will_say("It is on its way.")


def save(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o644)


async def findings(subject=None, verdict=None):
    found = [each async for each in examine(lambda _: None)]
    return [text for about, (said, text) in found if subject in (None, about) and verdict in (None, said)]


def assert_each_says(texts, *parts):
    assert len(texts) == len(parts), texts
    for text, part in zip(texts, parts, strict=True):
        assert part in text


async def test_a_sound_installation_passes_and_is_left_as_it_was(office):
    assert await findings(verdict="FAIL") == []
    assert not [method for method in office.called() if method.startswith(("chat.", "views."))]
    assert await office.redis.keys() == [b"cs:format"]
    assert 40_000 < len(json.dumps(office.model.requests[1])) < 48_000


async def test_every_failure_is_reported_in_one_run_and_no_secret_is_shown(monkeypatch, tmp_path):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-hidden")
    monkeypatch.setenv("REDIS_URL", f"unix://:hidden@{tmp_path}/none.sock")
    monkeypatch.setenv("COUNTERSIGN_SHOP", "woo")
    monkeypatch.delenv("COUNTERSIGN_MODEL_URL")
    save("countersign.toml", "[rules")
    failures = await findings(verdict="FAIL")
    assert_each_says(
        failures, "TOML", "SLACK_BOT_TOKEN (invalid_auth)", "REDIS_URL", "COUNTERSIGN_SHOP", "MODEL_URL"
    )
    assert "hidden" not in str(failures)


async def test_the_command_exits_with_1_after_a_failure(office):
    office.slack.scopes.remove("chat:write")
    code, said, _ = await countersign("doctor")
    assert (code, said.splitlines()[-1]) == (1, "1 to fix; 2 to consider.")
    assert "FAIL  Slack     The scope chat:write is missing" in said


async def test_settings_that_would_be_passed_over_in_silence_are_pointed_out():
    save(".env", "COUNTERSIGN_MODEL=other\nBACKUP_KEY=x\n")
    save("countersign.toml.txt", "")
    assert_each_says(
        await findings("Settings", "warn"),
        "chmod 600",
        "rename it to countersign.toml",
        "COUNTERSIGN_MODEL in the environment hides",
    )


async def test_no_staff_a_misspelt_setting_and_a_guest_among_the_approvals_all_fail(office, monkeypatch):
    monkeypatch.delenv("COUNTERSIGN_STAFF")
    office.slack.change_channel(APPROVALS, guests=(GUEST,))
    save("countersign.toml", f"[approvals]\nchannel = '{APPROVALS}'")
    assert_each_says(
        await findings("People", "FAIL"), "COUNTERSIGN_STAFF is not set", f"guests in it ({GUEST})"
    )
    save(".env", "COUNTERSIGN_STAF=U1")
    assert_each_says(await findings(), "rename it to COUNTERSIGN_STAFF")


async def test_a_missing_scope_fails_unless_the_bot_can_do_without_it(office):
    office.slack.scopes -= {"groups:history", "reactions:write"}
    assert_each_says(await findings("Slack", "FAIL"), "groups:history is missing")
    assert_each_says(await findings("Slack", "warn"), "reactions:write is missing")


async def test_an_app_token_that_is_wrong_absent_or_of_another_app(office, monkeypatch):
    monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-1-A0OTHER-123")
    assert_each_says(await findings("Slack", "FAIL"), "Slack refused SLACK_APP_TOKEN")
    office.slack.app_token = "xapp-1-A0OTHER-123"
    assert_each_says(await findings("Slack", "FAIL"), "copy both from one app")
    monkeypatch.delenv("SLACK_APP_TOKEN")
    assert_each_says(await findings("Slack", "FAIL"), "Neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET")


async def test_it_names_the_staff_and_approvers_and_those_who_would_be_refused(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_STAFF", f"U0AGENT,{GUEST},U0NOBODY")
    monkeypatch.setenv("COUNTERSIGN_APPROVERS", f"{LEADS_GROUP},S0NONE,U0OTHERBOT")
    save("countersign.toml", "[approvals]\nbackup = ['U0LEAD2']")
    assert_each_says(
        await findings("People"),
        "Staff: Agent, Guest, and",
        "over 200: S0LEADS (Lead).",
        "backup: Lead2.",
        "U0NOBODY in COUNTERSIGN_STAFF (user_not_found)",
        "S0NONE in COUNTERSIGN_APPROVERS (no_such_subteam)",
        "Other bot (U0OTHERBOT) in COUNTERSIGN_APPROVERS is a guest, a bot",
    )


@pytest.mark.parametrize(("approvers", "advice"), [("", "no approver"), (LEAD, "name a second")])
async def test_too_few_approvers(monkeypatch, approvers, advice):
    monkeypatch.setenv("COUNTERSIGN_APPROVERS", approvers)
    assert_each_says(await findings("People", "warn"), advice)


async def test_a_named_channel_that_cards_could_not_reach(office):
    office.slack.change_channel(APPROVALS, has_bot=False)
    office.slack.change_channel(RETURNS, archived=True)
    tables = "".join(f"[channels.{each}]\n" for each in (SUPPORT, RETURNS, PARTNERS, "C0TYPO"))
    save("countersign.toml", f"{tables}[approvals]\nchannel = '{APPROVALS}'")
    assert_each_says(
        await findings("People", "FAIL"), "archived", "shared outside", "check the id", "/invite"
    )


def reading(tokens):
    usage = {"prompt_tokens": tokens, "completion_tokens": 3}
    choice = {"message": {"role": "assistant", "content": "Which order?"}, "finish_reason": "stop"}
    return lambda _: web.json_response({"choices": [choice], "usage": usage})


def refusing(status, code):
    return lambda _: web.json_response(
        {"error": {"code": code, "message": f"We say {code}"}},
        status=status,
        headers={"x-should-retry": "false"},
    )


@pytest.mark.parametrize(
    ("step", "answer", "verdict", "fix"),
    [
        (0, reading(100), "FAIL", "use a model with tool calling"),
        (0, refusing(401, "invalid_api_key"), "FAIL", "check COUNTERSIGN_MODEL_KEY"),
        (0, refusing(404, "model_not_found"), "FAIL", "check COUNTERSIGN_MODEL and COUNTERSIGN_MODEL_URL"),
        (1, refusing(400, "context_length_exceeded"), "FAIL", "too long for it: give it 16,000 tokens"),
        (
            0,
            refusing(400, "API_KEY_INVALID"),
            "FAIL",
            'check COUNTERSIGN_MODEL_KEY. It said: "We say API_KEY',
        ),
        (0, refusing(400, "anthropic-workspace-id"), "FAIL", "in COUNTERSIGN_MODEL_HEADERS"),
        (1, refusing(429, "slow_down"), "FAIL", "rate limit was reached"),
        (2, refusing(400, "unsigned_call"), "FAIL", 'It said: "We say unsigned_call"'),
        (1, reading(4096), "FAIL", "read only 4,096"),
        (1, reading(10_500), "warn", "did not recall"),
    ],
)
async def test_a_model_that_is_unfit(office, step, answer, verdict, fix):
    office.model.steps[step] = answer
    assert_each_says(await findings("Model", verdict), fix)


async def test_the_model_gets_a_real_turn_and_nothing_personal(office, monkeypatch, tmp_path):
    save(
        "countersign.toml", Loyalty(tmp_path, monkeypatch).as_command() + "\n[tools]\noff = ['cancel_order']"
    )
    (shop := BuiltinShop(tmp_path / "data")).import_data(small_shop())
    (order,) = await shop.recent_orders(1)
    passed = " ".join(await findings(verdict="ok"))
    assert f"It read order {order.id}" in passed and f"took the result of order {order.id}" in passed
    first, _, last = office.model.requests
    offered = json.dumps(first["tools"])
    assert "mcp_loyalty" in offered and '"return_items"' in offered and '"cancel_order"' not in offered
    assert order.id in last["messages"][-1]["content"]
    assert order.customer.name not in json.dumps(office.model.requests)


async def test_the_fallback_model_is_tried_too(office):
    def only_the_main_one(request):
        if request["model"] == "spare":
            return refusing(404, "model_not_found")(request)
        return office.model.calling(("get_order", {"order_id": "W4815162"}))

    office.model.steps.clear()
    office.model.steps.extend([only_the_main_one] * 4)
    save("countersign.toml", "[models]\nfallback = 'b'\n[models.endpoints.b]\nmodel = 'spare'")
    assert_each_says(await findings("Model", "FAIL"), "model and url in [models.endpoints.b]")


async def test_a_helpdesk_and_an_mcp_server_that_are_set_up_wrongly(monkeypatch, tmp_path):
    monkeypatch.setenv("COUNTERSIGN_HELPDESK", "zendesk")
    missing = tmp_path / "no-such-program"
    save("countersign.toml", f"[mcp.points]\ncommand = ['{missing}']\ntools = ['balance']")
    assert_each_says(await findings(verdict="FAIL"), "ZENDESK_URL", "can't be started")


async def test_a_shop_a_helpdesk_and_an_mcp_server_that_answer(monkeypatch, tmp_path):
    loyalty = Loyalty(tmp_path, monkeypatch)
    save("countersign.toml", loyalty.as_command())
    async with open_zendesk(monkeypatch), listening(Store().app(), "127.0.0.1", 0) as port:
        shop = {"URL": f"http://127.0.0.1:{port}", "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
        for name, value in shop.items():
            monkeypatch.setenv(f"SHOPIFY_{name}", value)
        monkeypatch.setenv("COUNTERSIGN_SHOP", "shopify")
        monkeypatch.setenv("COUNTERSIGN_HELPDESK", "zendesk")
        passed = " ".join(await findings(verdict="ok"))
    assert all(part in passed for part in ("Shopify", "Zendesk at", "MCP server loyalty: 2 of")), passed
    assert loyalty.calls == []


@pytest.mark.parametrize("stand_in", [open_zendesk, open_gorgias])
async def test_where_tickets_come_from_and_where_they_go(stand_in, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_TICKET_CHANNEL", PARTNERS)
    monkeypatch.setenv("COUNTERSIGN_TICKET_VIEW", "Unsolved")
    async with stand_in(monkeypatch) as helpdesk:
        helpdesk.customer_writes("Hello?")
        assert_each_says(await findings(verdict="FAIL"), "COUNTERSIGN_TICKET_CHANNEL", "0 views called")
        monkeypatch.setenv("COUNTERSIGN_TICKET_VIEW", "Unsolved tickets")
        assert_each_says(await findings("Helpdesk", "ok"), " at 127.0.0.1", "Unsolved tickets: 1.")
    assert [each for each in helpdesk.requests if each[0] != "GET" and each[1].startswith("/api")] == []


async def test_a_secret_is_tried_without_being_rotated(office, monkeypatch):
    await open_keyring(office.redis, SECRET)
    monkeypatch.setenv("COUNTERSIGN_SECRET", "n" * 32)
    assert_each_says(await findings("Redis", "FAIL"), "COUNTERSIGN_SECRET is not the secret")
    monkeypatch.setenv("COUNTERSIGN_PREVIOUS_SECRET", SECRET)
    assert await findings("Redis", "FAIL") == []
    await open_keyring(office.redis, SECRET)


@pytest.mark.parametrize(
    ("layout", "servers"),
    [
        ("single", 1),
        pytest.param("cluster", 3, marks=pytest.mark.long),
        pytest.param("sentinel", 2, marks=pytest.mark.long),
        pytest.param("tls", 1, marks=pytest.mark.long),
        pytest.param("valkey", 1, marks=pytest.mark.long),
    ],
)
async def test_each_redis_server_must_keep_what_it_is_given(monkeypatch, tmp_path, layout, servers):
    with redis_servers.TOPOLOGIES[layout](tmp_path / "redis") as topology:
        monkeypatch.setenv("REDIS_URL", topology.url)
        assert [each.verdict async for each in check_redis(load_settings(), print)] == ["ok"] * servers
        careless = topology.servers[-1]
        careless.client.config_set("appendonly", "no", "maxmemory-policy", "volatile-lru")
        failures = [each.text async for each in check_redis(load_settings(), print) if each.verdict != "ok"]
    about_the_file = "relies on replication" if layout == "sentinel" else "set `appendonly yes`"
    assert_each_says(failures, about_the_file, "set `maxmemory-policy noeviction`")
    assert all(f":{careless.port} " in each for each in failures)


async def test_a_managed_redis_without_config_is_judged_all_the_same(monkeypatch, tmp_path):
    config = 'rename-command CONFIG ""\nmaxmemory-policy allkeys-lru\n'
    with redis_servers.single(tmp_path / "redis", config=config) as topology:
        monkeypatch.setenv("REDIS_URL", topology.url)
        assert_each_says(await findings("Redis"), "allkeys-lru")


async def test_a_document_that_promises_another_return_window_is_named():
    await add_sample_policy(KnowledgeBase(load_settings().data_dir, AbsentEmbedder()))
    assert await findings("Documents", "warn") == []
    save("countersign.toml", "[rules.returns]\nwindow_days = 10")
    [warned] = await findings("Documents", "warn")
    assert all(each in warned for each in ("sample-policy.md", "within 10 days", "30 days"))
