"""The `[mcp]` tables, the check that doctor runs, and what is made of a server's answers."""

import json

import pytest

from bot.app.mcp import check_server, open_servers
from bot.config.policy import PolicyFile, load_policy
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from tests.support.loyalty import Loyalty
from tools.core.proposal import ToolCall
from tools.mcp.answers import MOST_CHARACTERS, Answer, Listed, NotSent

SERVER = '[mcp.crm]\ncommand = ["crm"]\n'


@pytest.fixture
def saved(tmp_path):
    def save(toml):
        (path := tmp_path / "countersign.toml").write_text(toml)
        return path

    return save


@pytest.fixture
async def loyalty(tmp_path, monkeypatch):
    server = Loyalty(tmp_path, monkeypatch)
    yield server
    await server.stop()


@pytest.mark.parametrize(
    ("toml", "fix"),
    [
        (SERVER, "list the tools"),
        ('[mcp.crm]\ntools = ["a"]', "either a command"),
        (
            '[mcp.crm]\ncommand = "python crm.py"\ntools = ["a"]',
            r'as a list, such as \["python", "server.py"\]',
        ),
        ('[mcp.crm]\nurl = "crm.example"\ntools = ["a"]', "whole url"),
        (SERVER + 'tools = ["*"]', "by its name"),
        (SERVER + 'tools = ["a"]\nenv = { KEY = "secret" }', "names of variables"),
        (SERVER + 'tools = ["a"]\nread_only = ["b"]', "'b' must be listed under tools"),
        (SERVER + 'tools = ["a"]\nread_only = true', "mcp.crm.read_only"),
        (SERVER + 'tools = ["a-b", "a_b"]', "both be called mcp_crm_a_b"),
        (SERVER + 'tools = ["a"]\n[tools]\napprovers_only = ["mcp_crm_b"]', "the MCP tools are mcp_crm_a"),
    ],
)
def test_a_wrong_table_is_refused_with_its_fix(saved, toml, fix):
    with pytest.raises(SetupError, match=fix):
        load_policy(saved(toml))


async def test_the_check_names_what_is_wrong_and_calls_no_tool(saved, loyalty, monkeypatch, tmp_path):
    async def check(toml):
        return await check_server("loyalty", load_policy(saved(toml)).mcp["loyalty"])

    await loyalty.serve()
    assert await check(loyalty.as_url()) == "MCP server loyalty: 2 of its 4 tools allowed"
    with pytest.raises(SetupError, match=r"no tool add_point\. .* add_points"):
        await check(loyalty.as_url('tools = ["add_point"]'))
    with pytest.raises(SetupError, match="command can't be started"):
        await check(f'[mcp.loyalty]\ncommand = ["{tmp_path}/absent"]\ntools = ["a"]')
    monkeypatch.setenv("LOYALTY_TOKEN", "mistyped")
    with pytest.raises(SetupError, match="its token"):
        await check(loyalty.as_url())
    monkeypatch.delenv("LOYALTY_TOKEN")
    with pytest.raises(SetupError, match="LOYALTY_TOKEN is not set"):
        await check(loyalty.as_url())
    assert loyalty.calls == []


async def test_a_command_gets_only_the_variables_named_for_it(saved, loyalty, monkeypatch):
    monkeypatch.setattr("bot.app.mcp.START_SECONDS", 60)
    policy = PolicyFile(
        saved(loyalty.as_command('tools = ["variables", "add_points"]\nread_only = ["variables"]'))
    )
    async with open_servers(load_settings(), policy) as servers:
        names = (await servers.read("loyalty", "variables", {})).text.split()
        with pytest.raises(NotSent):
            await servers.read("loyalty", "add_points", {"email": "a@example.com", "points": 1})
    assert "LEDGER" in names
    assert not {"LOYALTY_TOKEN", "COUNTERSIGN_DATA_DIR"} & {*names}


async def test_servers_can_be_switched_off(saved, loyalty, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_MCP", "false")
    async with open_servers(load_settings(), PolicyFile(saved(loyalty.as_command()))) as servers:
        assert servers.tools == {}


def test_fields_are_personal_by_their_names_in_json_text_too():
    text = (
        '{"customers": [{"id": "c_81", "lastName": "M\\u00fcller",'
        ' "address": {"line1": "Am Hang 4", "zip": "01067"}}],'
        ' "product": {"name": "Kettle"}, "hotel": "Adlon", "points": 12}'
    )
    view = Answer.of(text, None, failed=False).view()
    assert (view.accounts, view.people, view.addresses) == (("c_81",), ("Müller",), ("Am Hang 4", "01067"))
    assert view.phones is None
    assert "points: 12" in view.text


@pytest.mark.parametrize("field", ["recipient", "recipientName", "signed_by", "card_holder_name", "phones"])
def test_a_warehouses_fields_are_personal_too(field):
    answer = Answer.of("", {field: ["Sunday"], "status": "held"}, failed=False)
    assert (answer.view().people or answer.view().phones) == ("Sunday",)
    assert "Sunday" not in answer.remark()


@pytest.mark.parametrize(
    ("other", "is_a_correction"),
    [
        ({"days": 3}, True),
        ({"reason": "moved", "amount": "12.50"}, True),
        ({"parcel": "PX-2"}, False),
        ({"depot_id": 8}, False),
    ],
)
def test_a_call_about_something_else_is_no_correction(other, is_a_correction):
    first = {"parcel": "PX-1", "depot_id": 7, "days": 2}
    calls = [
        ToolCall(server="wms", address="", tool="hold", arguments=json.dumps(each))
        for each in (first, first | other)
    ]
    assert (calls[0].subject == calls[1].subject) == is_a_correction


def test_a_long_answer_is_cut_between_words():
    view = Answer("x " * (MOST_CHARACTERS // 2 - 4) + "ingrid.okafor@example.com").view()
    assert view.cut_short
    assert view.text.endswith("x …")


def test_a_fault_in_the_arguments_is_told_without_their_values():
    tool = Listed(
        "a", "", {"type": "object", "properties": {"points": {"type": "integer"}}, "required": ["points"]}
    )
    assert tool.fault_in({"points": 5}) is None
    assert tool.fault_in({"points": "Ingrid"}) == 'points must fit {"type": "integer"}.'
    assert tool.fault_in({"Ingrid": 5}) == "It takes only: points."
    assert "broken" in Listed("a", "", {"$ref": "#/$defs/absent"}).fault_in({})
