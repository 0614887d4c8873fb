"""`init` against the local workspace, with each answer given to the question that asks for it."""

# ruff: noqa: ASYNC240

import asyncio
import json
from decimal import Decimal
from pathlib import Path

import pytest
import typer
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.admin import answers
from bot.admin.env_file import set_values
from bot.app.web import listening
from bot.cli.init import init as run_init
from bot.config import typed_values
from bot.config.policy import load_policy
from bot.config.settings import load_settings, read_env_file
from bot.fake_slack import Person
from bot.runtime.errors import SetupError
from tests.support.data import ROOT
from tests.support.office import AGENT, APPROVALS, LEAD, SECOND_LEAD
from tests.support.small_shop import small_shop
from tests.tools.shops.shopify.standin.store import CLIENT_ID, CLIENT_SECRET, Store
from tools.helpdesks.gorgias.api import GorgiasSettings
from tools.helpdesks.zendesk.settings import ZendeskSettings
from tools.shops.builtin import BuiltinShop
from tools.shops.medusa.settings import MedusaSettings

ENV, RULES = Path(".env"), Path("countersign.toml")


@pytest.fixture
def init(monkeypatch, capsys):
    """Takes answers by a part of their question, and presses Enter at the others. Returns the screen."""

    async def init(script, **options):
        left = {part: list(each) if isinstance(each, list) else [each] for part, each in script.items()}

        def prompt(question, default, **_):
            print(question)
            given = next((each for part, each in left.items() if part in question and each), None)
            if given and given[0] is typer.Abort:
                raise typer.Abort
            return given.pop(0) if given else default and "Answer again" not in question

        monkeypatch.setattr(typer, "prompt", lambda *a, **k: prompt(*a, **k) or "")
        monkeypatch.setattr(typer, "confirm", prompt)
        monkeypatch.setattr("bot.cli.init.configure_logs", lambda _: None)
        await asyncio.to_thread(run_init, **options)
        assert not any(left.values()), left
        return capsys.readouterr().out

    return init


@pytest.fixture
def in_slack(office, init):
    tokens = {"Bot token": f' "{office.slack.bot_token}" ', "App-level": office.slack.app_token}
    return lambda script: init(tokens | script, slack_url=f"{office.url}/workspace/api/")


async def test_answers_as_people_type_them_become_settings(office, in_slack):
    office.model.will_call("get_order", order_id="W4815162")
    Path("my orders.json").write_text(json.dumps(small_shop()))
    screen = await in_slack(
        {
            "Provider": "Other",
            "base URL": f"{office.url.removeprefix('http://')}/v1",
            "model's name": "big",
            "The key": "k#y 'x'",
            "It is empty": "'my orders.json'",
            "Staff": f"@agent, {SECOND_LEAD}",
            "Approvers": "lead and Lead2",
            "confirm alone": "$1,075.50",
            "A channel": "#Approvals",
            "return window": "2 weeks",
            "Redis": office.redis_url,
        }
    )
    loaded, policy = load_settings(), load_policy(RULES)
    assert "FAIL" not in screen and "made a tool call" in screen and "That is Lead, Lead2." in screen
    assert (loaded.model, loaded.model_key.get_secret_value()) == ("big", "k#y 'x'")
    assert (loaded.staff, loaded.approvers) == ((AGENT, SECOND_LEAD), (LEAD, SECOND_LEAD))
    assert (loaded.self_approval_limit, loaded.read_only) == (Decimal("1075.50"), True)
    assert (policy.approvals.channel, policy.rules.returns.window_days) == (APPROVALS, 14)
    assert not BuiltinShop(loaded.data_dir).is_empty()
    assert ENV.stat().st_mode & 0o777 == 0o600
    for made in (loaded.secret, loaded.console_token):
        assert len(made.get_secret_value()) == 64 and made.get_secret_value() not in screen


async def test_a_wrong_answer_is_explained_and_asked_again(office, in_slack):
    office.slack.directory.people |= {
        each: Person(each, name) for each, name in (("U0M1", "Maya Ito"), ("U0M2", "Maya Ruiz"))
    }
    office.model.will(lambda _: web.json_response({"error": {"message": "Bad key sk-old"}}, status=401))
    office.model.will_call("get_order", order_id="W4815162")
    screen = await in_slack(
        {
            "Bot token": ["xapp-swapped", "xoxb-${HOME}", "xoxb-revoked", office.slack.bot_token],
            "Answer again": [True, True],
            "Provider": ["gpt-5", "other"],
            "base URL": f"{office.url}/v1",
            "model's name": "big",
            "The key": ["sk-old", "sk-new"],
            "orders are": ["woo", "1"],
            "It is empty": ["none.json", "sample"],
            "Approvers": ["@maya", "Maya Itoh", "@maya.ito"],
            "confirm alone": ["lots", "50"],
            "A channel": ["#aprovals", "#partners", "approvals"],
        }
    )
    fixes = ["start with xoxb-", "can't hold ${", "(invalid_auth)", "one of OpenAI", 'It said: "Bad key ***"']
    fixes += ["one of builtin", "cannot be read", "Maya Ito (U0M1), Maya Ruiz (U0M2)", "mean Maya Ito?"]
    for fix in (*fixes, "write an amount", "mean approvals?", "shared outside"):
        assert fix in screen
    assert (load_settings().approvers, read_env_file()["COUNTERSIGN_MODEL_KEY"]) == (("U0M1",), "sk-new")


async def test_a_person_is_found_by_email(in_slack, office):
    await in_slack({"Approvers": "Lead@Example.com"})
    assert load_settings().approvers == (LEAD,)


async def test_a_shop_is_tried_and_its_customer_emails_are_asked_about(init):
    async with listening(Store().app(), "127.0.0.1", 0) as port:
        screen = await init(
            {
                "orders are": "Shopify",
                "store's address": f"http://127.0.0.1:{port}",
                "client id": CLIENT_ID,
                "client secret": ["mistyped", CLIENT_SECRET],
                "Answer again": True,
                "Should Shopify email": True,
            }
        )
    assert screen.count("FAIL") == screen.count("It said:") == 1 and "new_app=1" in screen
    assert read_env_file()["SHOPIFY_NOTIFY_CUSTOMERS"] == "true"


async def test_a_storefront_tells_its_stores_own_address():
    async def meta(_):
        return web.json_response({"myshopify_domain": "kettles.myshopify.com"})

    (app := web.Application()).router.add_get("/meta.json", meta)
    async with listening(app, "127.0.0.1", 0) as port:
        assert await answers.shopify_address(f"127.0.0.1:{port}/pages/x") == "https://kettles.myshopify.com"
    with pytest.raises(ValueError, match="no Shopify store"):
        await answers.shopify_address(f"127.0.0.1:{port}")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("$100", "100"),
        ("100 USD", "100"),
        ("€75,50", "75.50"),
        ("1,000", "1000"),
        ("1.000,5 €", "1000.5"),
        ("US$ 1 200", "1200"),
        ("0", "0"),
        ("1.000", None),
        ("-5", None),
        ("1,00,0", None),
        ("5k", None),
    ],
)
def test_amounts(typed, meant):
    if meant:
        assert typed_values.amount(typed) == meant
    else:
        with pytest.raises(ValueError, match="write"):
            typed_values.amount(typed)


@pytest.mark.parametrize(
    ("needs", "script"),
    [
        (MedusaSettings, {"orders are": "medusa", "backend's": "$URL", "secret API key": "sk_1"}),
        (
            ZendeskSettings,
            {"tickets are": "zendesk", "Its address": "$URL", "identifier": "a", "Its secret": "b"},
        ),
        (
            GorgiasSettings,
            {"tickets are": "Gorgias", "Its address": "$URL", "email of": "a@example.com", "API key": "b"},
        ),
    ],
)
async def test_the_questions_give_all_that_a_connector_needs_and_a_refusal_is_quoted(init, needs, script):
    async def refuse(_):
        return web.json_response({"error": {"msg": "Who are you?"}}, status=401)

    (app := web.Application()).router.add_route("*", "/{any:.*}", refuse)
    async with listening(app, "127.0.0.1", 0) as port:
        url = f"http://127.0.0.1:{port}"
        screen = await init({part: each.replace("$URL", url) for part, each in script.items()})
    assert str(needs.load().url).rstrip("/") == url
    assert 'It said: "Who are you?"' in screen


async def test_a_second_run_keeps_every_line_and_secret_and_shows_none(office, init):
    lines = [
        "# café notes",
        "export SLACK_BOT_TOKEN = 'xoxb-kept'",
        f"SLACK_API_URL={office.url}/workspace/api/",
        'OTHER_TOOL="two\r\nlines"',
        "COUNTERSIGN_STAFF=U7",
        "COUNTERSIGN_APPROVERS=U0",
        "",
        "countersign_approvers=U1 # the night shift",
        "REDIS_URL=unix://:kept-word@/none.sock",
        f"COUNTERSIGN_SECRET={'s' * 32}",
    ]
    ENV.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    RULES.write_text("[approvals]\nself_approval_limit = 50\n[rules.returns] # ours\nwindow_days = 10\n")
    before = read_env_file()
    screen = await init({"Staff": "-", "Approvers": "U2", "confirm alone": "$60.50", "window": "no limit"})
    written, rules = ENV.read_bytes().decode(), RULES.read_text()
    assert all(line in written for line in lines) and "# ours" in rules
    assert "\n" not in written.replace("\r\n", "")
    assert (load_settings().staff, load_settings().approvers, load_settings().read_only) == (
        (),
        ("U2",),
        False,
    )
    assert load_policy(RULES).approvals.self_approval_limit == Decimal("60.50")
    assert load_policy(RULES).rules.returns.window_days == "unlimited"
    assert read_env_file().items() >= {k: v for k, v in before.items() if v not in ("U7", "U1")}.items()
    assert "kept" not in screen
    await init({})
    assert (ENV.read_bytes().decode(), RULES.read_text()) == (written, rules)


async def test_a_copy_of_the_example_is_filled_in_where_it_explains_each_setting(office, in_slack):
    example = (ROOT / ".env.example").read_text()
    Path("shared.env").write_text(example)
    ENV.symlink_to("shared.env")
    await in_slack({"Provider": "local"})
    assert ENV.is_symlink()
    assert ENV.read_text().index("SLACK_BOT_TOKEN=xoxb-") == example.index("SLACK_BOT_TOKEN=\n")


async def test_for_http_it_asks_for_the_signing_secret(init):
    ENV.write_text("SLACK_APP_TOKEN=xapp-old\n")
    await init({"Signing secret": "signing"}, url="https://bot.example.com")
    assert load_settings().slack_signing_secret.get_secret_value() == "signing"
    assert load_settings().slack_app_token is None


async def test_stopping_halfway_changes_nothing(init):
    ENV.write_text("COUNTERSIGN_MODEL=local\n")
    with pytest.raises(SystemExit, match="as it was"):
        await init({"It is empty": "sample", "window": "5", "Redis": typer.Abort})
    assert ENV.read_text() == "COUNTERSIGN_MODEL=local\n"
    assert not RULES.exists() and BuiltinShop(load_settings().data_dir).is_empty()


@pytest.mark.parametrize("content", ["A=1".encode("utf-16"), b"COUNTERSIGN_STAFF='U1"])
async def test_a_file_that_cannot_be_read_is_left_alone(init, content):
    ENV.write_bytes(content)
    with pytest.raises(SetupError, match=r"\.env"):
        await init({})
    assert ENV.read_bytes() == content


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(alphabet=" #'\"\\=$né", min_size=1))
def test_any_value_is_read_back_as_it_was_given(value):
    ENV.write_text("BEFORE='1'\nVALUE=\nAFTER='2'")
    set_values(ENV, {"VALUE": value})
    assert read_env_file() == {"BEFORE": "1", "VALUE": value, "AFTER": "2"}
