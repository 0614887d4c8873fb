from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from bot.admin.env_file import set_values
from bot.cli import app
from bot.config.settings import load_settings, read_env_file
from tests.support.data import ROOT
from tools.shops.medusa.settings import MedusaSettings
from tools.shops.shopify.settings import ShopifySettings

ENV = Path(".env")
ENTER = [""] * 20


def init(*answers, options=()):
    return CliRunner().invoke(app, ["init", *options], input="".join(f"{each}\n" for each in answers))


def test_the_answers_become_settings_in_a_file_that_only_its_owner_reads():
    slack, model = [' "xoxb-bot" ', "xapp-app"], ["big", "https://models.example.com/v1", "k#y 'x'"]
    shop = ["Medusa", "https://shop.example.com", "sk_medusa"]
    result = init(*slack, *model, "", "u1, S2", "75.50", *shop, "redis://:word@cache.example.com", "y")
    loaded = load_settings()
    assert loaded.slack_bot_token.get_secret_value() == "xoxb-bot"
    assert loaded.model_key.get_secret_value() == "k#y 'x'"
    assert (loaded.approvers, loaded.self_approval_limit) == (("U1", "S2"), Decimal("75.50"))
    assert (loaded.shop, read_env_file()["MEDUSA_API_KEY"]) == ("medusa", "sk_medusa")
    assert ENV.stat().st_mode & 0o777 == 0o600
    assert "new_app=1" in result.output
    for made in (loaded.secret, loaded.console_token):
        assert len(made.get_secret_value()) == 64 and made.get_secret_value() not in result.output
    assert list(Path().iterdir()) == [ENV]


def test_a_wrong_answer_is_explained_and_asked_again():
    people, shop = ["", "@lead", "U1", "lots", "50"], ["woo", ""]
    result = init("xapp-swapped", "xoxb-${HOME}", "xoxb-right", "", "", *people, *shop, *ENTER)
    for fix in ("start with xoxb-", "can't hold ${", "member ids (U…)", "valid decimal", "one of builtin"):
        assert fix in result.output
    assert read_env_file()["SLACK_BOT_TOKEN"] == "xoxb-right"
    assert (load_settings().approvers, load_settings().model) == (("U1",), "local")


def test_a_second_run_keeps_every_line_and_secret_and_shows_none():
    lines = [
        "# café notes",
        "export SLACK_BOT_TOKEN = 'xoxb-kept'",
        'OTHER_TOOL="two\r\nlines"',
        "COUNTERSIGN_STAFF=U7",
        "COUNTERSIGN_APPROVERS=U0",
        "",
        "countersign_approvers=U1 # the night shift",
        "REDIS_URL=redis://:kept-word@cache.example.com",
        f"COUNTERSIGN_SECRET={'s' * 32}",
    ]
    ENV.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    before = read_env_file()
    result = init("", "", "", "-", "U2", *ENTER)
    written = ENV.read_bytes().decode()
    assert all(line in written for line in lines)
    assert "\n" not in written.replace("\r\n", "")
    assert (load_settings().staff, load_settings().approvers) == ((), ("U2",))
    assert read_env_file().items() >= {k: v for k, v in before.items() if v not in ("U7", "U1")}.items()
    assert "kept" not in result.output
    init(*ENTER)
    assert ENV.read_bytes().decode() == written


def test_a_copy_of_the_example_is_filled_in_where_it_explains_each_setting():
    example = (ROOT / ".env.example").read_text()
    Path("shared.env").write_text(example)
    ENV.symlink_to("shared.env")
    init("xoxb-bot", *ENTER)
    assert ENV.is_symlink()
    assert ENV.read_text().index("SLACK_BOT_TOKEN=xoxb-bot\n") == example.index("SLACK_BOT_TOKEN=\n")


def test_for_http_it_asks_for_the_signing_secret():
    ENV.write_text("SLACK_APP_TOKEN=xapp-old\n")
    init("xoxb-bot", "signing", *ENTER, options=["--url", "https://bot.example.com"])
    assert load_settings().slack_signing_secret.get_secret_value() == "signing"
    assert load_settings().slack_app_token is None


@pytest.mark.parametrize("shop", [MedusaSettings, ShopifySettings])
def test_the_questions_about_a_shop_give_all_that_its_connector_needs(shop):
    name = shop.model_config["env_prefix"].strip("_")
    init(*ENTER[:6], name, "https://example.myshopify.com", "key", *(["key"] * (name == "SHOPIFY")), *ENTER)
    assert str(shop.load().url).rstrip("/") == "https://example.myshopify.com"


def test_stopping_halfway_changes_nothing():
    ENV.write_text("COUNTERSIGN_MODEL=local\n")
    assert init("xoxb-bot").exit_code == 1
    assert ENV.read_text() == "COUNTERSIGN_MODEL=local\n"


@pytest.mark.parametrize("content", ["A=1".encode("utf-16"), b"COUNTERSIGN_STAFF='U1"])
def test_a_file_that_cannot_be_read_is_left_alone(content):
    ENV.write_bytes(content)
    assert ".env" in str(init(*ENTER).exception)
    assert ENV.read_bytes() == content


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(alphabet=" #'\"\\=$né", min_size=1))
def test_any_value_is_read_back_as_it_was_given(value):
    ENV.write_text("BEFORE='1'\nVALUE=\nAFTER='2'")
    set_values(ENV, {"VALUE": value})
    assert read_env_file() == {"BEFORE": "1", "VALUE": value, "AFTER": "2"}
