"""docs/setup.md, followed from an empty folder with the real commands."""

import json

from bot.admin.manifest import manifest
from tests.support.office import AGENT, LEAD, SECOND_LEAD, SUPPORT, free_port
from tests.support.process import countersign, running
from tests.support.small_shop import small_shop


async def test_from_an_empty_folder_to_a_first_answer(office, tmp_path, monkeypatch):
    slack, port, shop = office.slack, free_port(), small_shop()
    monkeypatch.setenv("SLACK_API_URL", f"{office.url}/workspace/api/")
    monkeypatch.setenv("PORT", str(port))
    slack.install(manifest("/shop"))

    answers = [
        slack.bot_token,
        slack.app_token,
        "scripted",
        f"{office.url}/v1",
        "",
        "everyone",
        f"{LEAD},{SECOND_LEAD}",
    ]
    assert (await countersign("init", typed="\n".join(answers) + "\n" * 9))[0] == 0
    (tmp_path / "orders.json").write_text(json.dumps(shop))
    assert (await countersign("shop", "import", "orders.json"))[0] == 0

    office.model.will_call("get_order", order_id="W4815162").will_call("get_order", order_id="W4815162")
    code, said, _ = await countersign("doctor")
    assert (code, said.splitlines()[-1]) == (0, "Ready for `countersign serve`; 1 to consider."), said

    async with running("serve", until=f"http://127.0.0.1:{port}/healthz", log=tmp_path / "log"):
        await slack.until(lambda: slack.connections, 120)
        order = next(iter(shop["orders"].values()))
        await slack.command(AGENT, SUPPORT, f"/shop order {order['order_id']}")
        (answer,) = await slack.until(lambda: slack.messages(SUPPORT), 120)
    assert order["items"][0]["name"] in answer.all_text
    assert slack.refusals == []
