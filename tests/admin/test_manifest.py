import json
import re
from urllib.parse import parse_qs, urlsplit

import jsonschema
import pytest
from typer.testing import CliRunner

from bot.admin.manifest import manifest
from bot.cli import app
from bot.runtime.errors import SetupError
from tests.support.data import ROOT, shared_data


def test_the_command_prints_the_shipped_manifest_and_a_link_that_holds_it():
    result = CliRunner().invoke(app, ["manifest"])
    assert result.stdout == (ROOT / "infra" / "slack-manifest.json").read_text()
    query = parse_qs(urlsplit(result.stderr.split()[-1]).query)
    assert (query["new_app"], json.loads(query["manifest_json"][0])) == (["1"], json.loads(result.stdout))


@pytest.mark.parametrize("url", ["https://bot.example.com", " https://bot.example.com/slack/events/"])
def test_for_http_every_delivery_goes_to_the_one_route(url):
    described = manifest("Shop", url)
    assert re.findall(r'url": "(.*?)"', json.dumps(described)) == ["https://bot.example.com/slack/events"] * 3
    assert described["features"]["slash_commands"][0]["command"] == "/shop"
    assert described["settings"]["socket_mode_enabled"] is False
    jsonschema.validate(described, json.loads(shared_data("slack/manifest.schema.json").read_text()))


@pytest.mark.parametrize(
    ("command", "url"), [("/two words", None), ("", None), ("/" + "x" * 32, None), ("/cs", "bot.example.com")]
)
def test_what_slack_would_refuse_is_refused_with_an_example(command, url):
    with pytest.raises(SetupError, match="as in"):
        manifest(command, url)


def test_each_scope_is_needed_by_a_call_that_the_bot_makes_or_by_what_it_hears():
    source = "".join(path.read_text() for path in (ROOT / "bot" / "slack").rglob("*.py"))
    methods = [json.loads(path.read_text()) for path in shared_data("slack/methods").glob("*.json")]
    called = [set(each["bot_scopes"]) for each in methods if f'"{each["method"]}"' in source]
    scopes = set(manifest()["oauth_config"]["scopes"]["bot"])
    assert all(scopes & any_of for any_of in called if any_of)
    # The last opens no method of its own: it adds the emails, by which `init` finds people, to users.list.
    assert scopes - set().union(*called) == {"app_mentions:read", "commands", "users:read.email"}
