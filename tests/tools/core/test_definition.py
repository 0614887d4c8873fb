import asyncio

import jsonschema
import pytest

from tests.support.counter import ORDER
from tools import CHANGE_KINDS, TOOLS, Abilities, Empty, Failed, Proposal, ShopUnavailable, read_only
from tools.core import tool as definition


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_tool_describes_itself_in_a_flat_schema(tool):
    jsonschema.Draft202012Validator.check_schema(tool.parameters)
    assert tool.description
    assert all("type" in field and "title" not in field for field in tool.parameters["properties"].values())


def test_every_change_has_a_tool_that_needs_a_click():
    assert {name for name, tool in TOOLS.items() if tool.effect == "write"} == {*CHANGE_KINDS, "send_reply"}


def test_the_shop_that_tools_get_cannot_write(counter):
    assert not any(hasattr(read_only(counter.shop), name) for name in ("apply", "import_data", "close"))


async def test_a_write_tool_changes_nothing_and_its_proposal_survives_storage(counter):
    before = counter.shop.export_data()

    proposal = await counter.ok("return_items", item_ids=["black"])

    assert counter.shop.export_data() == before
    assert Proposal.model_validate_json(proposal.model_dump_json()) == proposal


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"order_id": "Ada Quill", "item_ids": ["black"]}, "find_customer"),
        ({"item_ids": []}, "get_order"),
        ({"item_ids": {"Ada": "Quill"}}, "get_order"),
        ({"item_ids": ["Ada Quill"]}, "black = Headphones"),
        ({"item_ids": ["black"], "Ada Quill": 1}, "takes only"),
        ({"item_ids": ["black"], "reason": "Ada Quill " * 99}, "at most 500"),
        ({"item_ids": ["black"], "payment_method_id": "Ada Quill"}, "card = Visa"),
    ],
)
async def test_a_wrong_argument_gets_advice_and_is_not_echoed(counter, arguments, advice):
    result = await counter.run("return_items", **arguments)

    assert advice in result.advice
    assert "Quill" not in repr(result)


async def test_a_models_usual_slips_are_forgiven(counter):
    sloppy = await counter.ok("return_items", order_id="b1001", item_ids="black, blue", reason="", gift=None)

    assert sloppy == await counter.ok("return_items", order_id=ORDER, item_ids=["black", "blue"])


async def test_an_unknown_order_is_empty(counter):
    assert await counter.run("get_order", order_id="w9999999") == Empty("There is no order #W9999999.")


@pytest.mark.parametrize("trouble", ["error", "silence", "deleted file"])
async def test_a_shop_in_trouble_is_never_reported_as_empty(counter, monkeypatch, trouble):
    async def get_order(order_id):
        if trouble == "error":
            raise ShopUnavailable("502 for ada@example.com")
        await asyncio.Event().wait()

    if trouble == "deleted file":
        (counter.folder / "shop.sqlite3").unlink()
    else:
        monkeypatch.setattr(counter.shop, "get_order", get_order)
        monkeypatch.setattr(definition, "TIMEOUT_SECONDS", 0.05)

    assert await counter.run("get_order") == Failed("The shop did not answer.", retryable=True)


async def test_a_change_that_the_shop_cannot_make_gets_no_card(counter):
    counter.shop.abilities = Abilities(changes=frozenset(), notifies_customers=False)

    assert "cannot be made in this shop" in await counter.refused("return_items", item_ids=["black"])
