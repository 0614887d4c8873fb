"""Schemas and results that real servers send."""

import json
from types import SimpleNamespace

import pytest
from jsonschema import Draft202012Validator
from mcp import types

from tools.mcp.answers import Answer, Listed
from tools.mcp.connection import _text_of
from tools.mcp.options import ServerOptions
from tools.mcp.tool import ServerTool

TEXT = {"type": "string"}
ARRAY = {"type": "array"}
BY_ID = {"properties": {"shop": TEXT, "id": TEXT}, "required": ["shop", "id"]}
BY_TAGS = {"properties": {"shop": TEXT, "tags": {"type": "array"}}, "required": ["shop", "tags"]}


def offered(schema):
    options = ServerOptions(command=["crm"], tools=["find"])
    return ServerTool("crm", "find", options, Listed("find", "", schema), None).parameters


@pytest.mark.parametrize(
    ("kind", "required"), [("anyOf", ["shop"]), ("oneOf", ["shop"]), ("allOf", ["shop", "id", "tags"])]
)
def test_branches_are_offered_as_one_object(kind, required):
    assert offered({kind: [BY_ID, BY_TAGS], "not": {"required": ["x"]}}) == {
        "type": "object",
        "properties": {"shop": TEXT, "id": TEXT, "tags": {"type": "array", "items": {}}},
        "required": required,
    }


def test_references_are_followed_and_every_array_gets_items():
    nested = {"anyOf": [{"type": ["array", "null"]}, {"type": "array", "items": {"type": "array"}}]}
    defined = {"A": {"properties": {"items": nested}, "allOf": [{"$ref": "#/$defs/A"}]}}
    first, second = offered({"$ref": "#/$defs/A", "$defs": defined})["properties"]["items"]["anyOf"]
    assert first["items"] == second["items"]["items"] == {}


def test_a_reference_into_a_branch_still_leads_somewhere():
    tree = {"type": "object", "properties": {"under": {"$ref": "#/anyOf/0/properties/tree"}, "tags": ARRAY}}
    again = {"properties": {"other": {"$ref": "#/anyOf/0/properties/tree"}}}
    flat = offered({"anyOf": [{"properties": {"tree": tree}}, again]})
    validator = Draft202012Validator(flat)
    assert validator.is_valid({"other": {"under": {"tags": []}}})
    assert not validator.is_valid({"other": {"under": {"tags": 1}}})


async def test_an_argument_name_that_a_provider_refuses_is_changed_there_and_back():
    async def read(server, tool, arguments):
        return Answer(json.dumps(arguments))

    schema = {"properties": {"$top": TEXT, "_top": TEXT, "ids[]": TEXT}, "required": ["$top"]}
    options = ServerOptions(command=["crm"], tools=["find"], read_only=["find"])
    tool = ServerTool("crm", "find", options, Listed("find", "", schema), read)
    assert list(tool.parameters["properties"]) == ["_top_1", "_top", "ids__"]
    assert tool.parameters["required"] == ["_top_1"]
    context = SimpleNamespace(shop=SimpleNamespace(abilities=SimpleNamespace(read_only=False)))
    result = await tool.run(context, {"_top_1": "5", "_top": "a", "ids__": "b"})
    assert json.loads(result.value.text) == {"$top": "5", "_top": "a", "ids[]": "b"}


def test_a_call_is_checked_against_the_original():
    listed = Listed("find", "", {"properties": {"shop": TEXT}, "anyOf": [BY_ID, BY_TAGS]})
    assert listed.fault_in({"shop": "a", "tags": ["b"]}) is None
    assert "anyOf" in listed.fault_in({"shop": "a"})
    assert "takes only" in listed.fault_in({"shop": "a", "id": "b", "other": 1})


def test_a_resource_gives_its_text_and_no_blob():
    text = types.TextResourceContents(uri="crm://1", text="120 points")
    blob = types.BlobResourceContents(uri="crm://2", blob="AAAA")
    read = [_text_of(types.EmbeddedResource(type="resource", resource=each)) for each in (text, blob)]
    assert read == ["120 points", "(resource left out)"]
