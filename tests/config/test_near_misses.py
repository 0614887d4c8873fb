from pathlib import Path

import pytest

from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tools import ShopNeedsFix
from tools.shops.shopify.settings import ShopifySettings


@pytest.fixture(params=["environment", ".env"])
def give(request, monkeypatch):
    def give(name, value):
        if request.param == "environment":
            monkeypatch.setenv(name, value)
        else:
            with Path(".env").open("a") as file:
                file.write(f"{name}={value}\n")

    return give


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("COUNTERSIGN_READONLY", "COUNTERSIGN_READ_ONLY"),
        ("countersign_read-only", "COUNTERSIGN_READ_ONLY"),
        ("COUNTERSIGN_READ_ONLY_MODE", "COUNTERSIGN_READ_ONLY"),
        ("COUNTERSIGN_STAF", "COUNTERSIGN_STAFF"),
        ("COUNTERSIGN_SATFF", "COUNTERSIGN_STAFF"),
        ("COUNTERSING_STAFF", "COUNTERSIGN_STAFF"),
        ("COUNTER_SIGN_APPROVER", "COUNTERSIGN_APPROVERS"),
        ("COUNTERSIGN_APPROVAL_LIMIT", "COUNTERSIGN_SELF_APPROVAL_LIMIT"),
        ("COUNTERSIGN_MODEL_API_KEY", "COUNTERSIGN_MODEL_KEY"),
        ("COUNTERSIGN_REDIS_URL", "REDIS_URL"),
        ("COUNTERSIGN_PORT", "PORT"),
        ("REDIS_URI", "REDIS_URL"),
        ("SLACK_APP_TOKN", "SLACK_APP_TOKEN"),
    ],
)
def test_a_near_miss_stops_the_start_and_names_the_setting(give, typed, meant):
    give(typed, "hidden")
    with pytest.raises(SetupError) as error:
        load_settings()
    assert str(error.value) == f"{typed.upper()} is not a setting: rename it to {meant}, or remove it."


def test_a_name_without_its_prefix_counts_on_file_only(monkeypatch):
    monkeypatch.setenv("READ_ONLY", "true")
    assert not load_settings().read_only
    Path(".env").write_text("READ_ONLY=true")
    with pytest.raises(SetupError, match="rename it to COUNTERSIGN_READ_ONLY"):
        load_settings()


@pytest.mark.parametrize("service", ["COUNTERSIGN", "COUNTERSIGN_MODEL", "COUNTERSIGN_REDIS", "REDIS"])
def test_what_kubernetes_injects_for_a_service_is_no_near_miss(monkeypatch, service):
    defaults = load_settings()
    injected = {"SERVICE_HOST": "10.0.0.7", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    injected |= {"PORT": "tcp://10.0.0.7:80", "PORT_80_TCP": "tcp://10.0.0.7:80"}
    injected |= {"PORT_80_TCP_PROTO": "tcp", "PORT_80_TCP_PORT": "80", "PORT_80_TCP_ADDR": "10.0.0.7"}
    for ending, value in injected.items():
        monkeypatch.setenv(f"{service}_{ending}", value)
    assert load_settings() == defaults


def test_the_operators_own_variables_and_other_programs_are_left_alone(give):
    Path("countersign.toml").write_text("[models.endpoints.b]\nkey_env = 'COUNTERSIGN_MODEL2_KEY'")
    names = "COUNTERSIGN_MODEL2_KEY COUNTERSIGN_MODEL_KEY COUNTERSIGN_MODEL_KEY_2 COUNTERSIGN_VERSION"
    for name in f"{names} REDIS_PASSWORD REDIS_TLS_URL SLACK_API_TOKEN SLACK_USER_TOKEN HOSTS".split():
        give(name, "x")
    assert load_settings().model_key.get_secret_value() == "x"


def test_a_connector_refuses_a_near_miss_of_its_own_settings(give):
    for name in ("SHOPIFY_URL", "SHOPIFY_ACCESS_TOKEN", "SHOPIFY_APP_URL", "SHOPIFY_API_KEY"):
        give(name, "example")
    assert not ShopifySettings.load().notify_customers
    give("SHOPIFY_NOTIFY_CUSTOMER", "true")
    with pytest.raises(ShopNeedsFix, match="rename it to SHOPIFY_NOTIFY_CUSTOMERS"):
        ShopifySettings.load()
