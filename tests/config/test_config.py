import json
import re
from decimal import Decimal
from pathlib import Path

import jsonschema
import pytest

from bot.config.policy import Policy, PolicyFile, load_policy
from bot.config.settings import Settings, load_settings
from bot.runtime.errors import SetupError
from tests.support.data import ROOT, shared_data


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("SLACK_BOT_TOKEN", "xapp-1-secret", "xoxb-"),
        ("SLACK_API_URL", "slack.com", "https://"),
        ("PORT", "eighty", "integer"),
        ("REDIS_URL", "localhost:6379", "redis://"),
        ("COUNTERSIGN_SECRET", "too-secret", "32 characters"),
        ("COUNTERSIGN_APPROVERS", "@lead", "member ids"),
        ("COUNTERSIGN_SELF_APPROVAL_LIMIT", "-1", "0"),
        ("COUNTERSIGN_SELF_APPROVAL_LIMIT", "NaN", "finite"),
        ("COUNTERSIGN_MODEL_OPTIONS", "{oops", "JSON"),
        ("COUNTERSIGN_POLICY_FILE", "typo.toml", "no file"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix_and_never_quoted_if_secret(monkeypatch, name, value, fix):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=f"^{name} is wrong: .*{re.escape(fix)}") as error:
        load_settings()
    assert "-secret" not in str(error.value)


def test_a_dot_env_file_works_as_a_windows_editor_saves_it():
    lines = [
        "COUNTERSIGN_APPROVERS = u1, U2;S3 ",
        "",
        "REDIS_URL=",
        'COUNTERSIGN_SELF_APPROVAL_LIMIT="99.50"',
    ]
    Path(".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    settings = load_settings()
    assert settings.approvers == ("U1", "U2", "S3")
    assert (settings.redis_url, settings.self_approval_limit) == (None, Decimal("99.50"))


CONNECTORS = ("MEDUSA_", "SHOPIFY_", "ZENDESK_", "GORGIAS_", "KARRIO_", "OTEL_")


def test_the_example_explains_every_setting_and_loads_as_it_is():
    example = (ROOT / ".env.example").read_text()
    names = {f.validation_alias or f"COUNTERSIGN_{name.upper()}" for name, f in Settings.model_fields.items()}
    explained = set(re.findall(r"^#? ?([A-Z_]+)=", example, re.MULTILINE))
    assert {name for name in explained if not name.startswith(CONNECTORS)} == names
    defaults = load_settings()
    Path(".env").write_text(example)
    assert load_settings() == defaults


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("[approvals]\nchanel = 'C1'", "approvals.chanel is wrong: there is no such key"),
        ("[approvals]\nchannel = '#leads'", "approvals.channel is wrong"),
        ("[channels.C1]\ntools = ['get_ordr']", "channels.C1.tools.0 is wrong: there is no tool"),
        ("[rules.returns]\nwindow_days = 'soon'", "rules.returns.window_days is wrong"),
        ("[privacy.patterns]\nMEMBER = '('", "privacy.patterns"),
        ("format = 2", "format is wrong"),
        ("[rules", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_policy_is_reported_with_its_key(toml, named):
    Path("countersign.toml").write_text(toml)
    with pytest.raises(SetupError, match=re.escape(named)):
        load_policy(Path("countersign.toml"))


def test_a_file_that_is_being_saved_does_not_lift_the_rules():
    path = Path("countersign.toml")
    path.write_bytes("[tools]\r\noff = ['cancel_order']\r\n".encode("utf-8-sig"))
    policy = PolicyFile(path)
    for midway in (lambda: path.write_text(""), path.unlink, lambda: path.write_text("[too")):
        midway()
        assert policy.current.tools.off == ("cancel_order",)
    path.write_text("format = 1")
    assert policy.current == Policy()


def test_every_toml_example_in_the_docs_loads():
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    examples = re.findall(r"```toml\n(?!\[project)(.*?)```", pages, re.DOTALL)  # not a pyproject.toml
    assert examples
    for example in examples:
        Path("example.toml").write_text(example)
        load_policy(Path("example.toml"))


def test_the_manifest_fits_slacks_schema():
    schema = json.loads(shared_data("slack/manifest.schema.json").read_text())
    jsonschema.validate(json.loads((ROOT / "infra" / "slack-manifest.json").read_text()), schema)
