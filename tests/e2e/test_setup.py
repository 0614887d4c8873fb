"""docs/setup.md, followed from an empty folder with the real commands."""

import json

from bot.admin.manifest import manifest
from tests.support.office import AGENT, SUPPORT, free_port
from tests.support.process import countersign, running
from tests.support.small_shop import small_shop


async def test_from_an_empty_folder_to_a_first_card(office, tmp_path, monkeypatch):
    slack, port, shop = office.slack, free_port(), small_shop()
    monkeypatch.setenv("PORT", str(port))
    slack.install(manifest("/shop"))
    (tmp_path / "orders.json").write_text(json.dumps(shop))
    for _ in range(3):
        office.model.will_call("get_order", order_id="W4815162")
    office.model.will_say("It is on its way.")

    answers = [slack.bot_token, slack.app_token, "other", f"{office.url}/v1", "scripted", ""]
    answers += ["", "orders.json", "", "everyone", "@lead @lead2", "$100", "#approvals", "45 days"]
    answers += ["", "", "", "n"]  # no mail server, its own Redis, the console, not read-only
    typed = "".join(f"{each}\n" for each in answers)
    code, said, _ = await countersign("init", "--slack-url", f"{office.url}/workspace/api/", typed=typed)
    assert code == 0, said
    code, said, _ = await countersign("doctor")
    assert (code, said.splitlines()[-1]) == (0, "Ready for `countersign serve`; 1 to consider."), said

    order = next(each for each in shop["orders"].values() if each["status"] == "pending")["order_id"]
    office.model.will_propose("cancel_order", order_id=order, reason="no longer needed")
    async with running("serve", until=f"http://127.0.0.1:{port}/readyz", log=tmp_path / "log"):
        thread = await office.starts(f"Cancel {order}, it is no longer needed", AGENT, SUPPORT)
        (card,) = await slack.until(lambda: thread.cards, 120)
    assert order.lstrip("#") in card.all_text
    assert slack.refusals == []
