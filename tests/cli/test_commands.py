import json

import pytest
from typer.testing import CliRunner

from bot.cli import shop, tickets
from bot.runtime.errors import SetupError
from tests.support.counter import order, shop_data


@pytest.fixture
def command(counter, monkeypatch):
    monkeypatch.chdir(counter.folder)
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", str(counter.folder))
    return lambda module, *words: CliRunner().invoke(module.app, words, catch_exceptions=False).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_comes_back_as_it_was_imported(counter, command, encoding):
    data = shop_data(order("pending", note="请放门口"))
    (counter.folder / "shop.json").write_text(json.dumps(data, ensure_ascii=False), encoding=encoding)

    assert "3 products, 1 customers and 1 orders" in command(shop, "import", "shop.json")
    assert json.loads(command(shop, "export")) == data


async def test_an_import_erases_approved_changes_only_when_told_to(counter, command):
    (counter.folder / "shop.json").write_text(command(shop, "export"))
    await counter.does("return_items", item_ids=["black"])

    with pytest.raises(SetupError, match="--replace"):
        command(shop, "import", "shop.json")
    assert counter.record()["status"] == "return requested"

    command(shop, "import", "shop.json", "--replace")
    assert counter.record()["status"] == "delivered"


def test_a_missing_file_is_named(command):
    with pytest.raises(SetupError, match=r"nowhere\.json.*No such file"):
        command(shop, "import", "nowhere.json")


async def test_tickets_are_listed_and_closed(counter, command):
    await counter.ok("create_ticket", subject="Call [name] back")
    assert "Call [name] back" in command(tickets, "list")

    assert command(tickets, "close", "t-1") == "T-1 is closed.\n"

    assert command(tickets, "list") == "There are no open tickets.\n"
    assert json.loads(command(tickets, "list", "--all", "--json"))["closed_at"]
    with pytest.raises(SetupError, match="no ticket 7"):
        command(tickets, "close", "7")
