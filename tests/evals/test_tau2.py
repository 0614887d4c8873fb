import asyncio
import json
from functools import partial

import pytest
from aiohttp import web

from bot.config.settings import Settings
from bot.evals.candidate import candidates, user_settings
from bot.evals.metrics import figures
from bot.evals.results import Run
from bot.evals.running import fill_run
from bot.evals.stage import Scene
from bot.evals.tau2.customer import END
from bot.evals.tau2.gold import differences, gold_shop
from bot.evals.tau2.playing import play_notes, play_task
from bot.evals.tau2.tasks import load_shop, load_tasks
from bot.runtime.errors import SetupError
from tests.support import tau2
from tests.support.data import shared_data


def golds_of(task):
    return [call.model_dump() for call in task.gold_calls]


@pytest.fixture(scope="module")
def benchmark():
    folder = shared_data("tau2-retail")
    return load_shop(folder), load_tasks(folder)


@pytest.mark.long
async def test_the_gold_shop_of_every_task_is_the_one_worked_out_without_the_product(benchmark, tmp_path):
    everything, tasks = benchmark
    wrong = []
    for task in tasks:
        before = tau2.shop_for(everything, golds_of(task))
        expected, _ = tau2.expected_shop(before, golds_of(task))
        wrong += differences(expected, await gold_shop(before, task.gold_calls, tmp_path))
    assert (len(tasks), wrong) == (74, [])


async def test_the_customer_decides_on_the_card_and_the_final_shop_decides_the_score(
    benchmark, model, detector
):
    everything, tasks = benchmark
    task, write = next(
        (task, writes[0])
        for task in tasks
        if len(writes := [call for call in golds_of(task) if call["name"] in tau2.WRITES]) == 1
        and writes[0]["name"] == "return_delivered_order_items"
    )
    tool, arguments = tau2.our_call(write)
    for decision in ("APPROVE", "Reject."):
        model.will_say(f"I want to return things from {arguments['order_id']}: {json.dumps(arguments)}")
        model.will_propose(tool, **arguments).will_say(decision).will_say(f"Bye. {END}")
    model.will(web.Response(status=401))
    (agent,) = candidates(Settings.model_construct(), ["agent"], [model.url])
    play = partial(play_task, user_settings(agent, "customer", "", ""))
    scene = Scene(tau2.shop_for(everything, golds_of(task)), "strict", False, lambda _: detector)
    run = Run(model="agent", attempts=[])

    with pytest.raises(SetupError, match="The user's model answered HTTP 401"):
        await fill_run(run, agent, scene, [task], play, 3, lambda _: None)

    approved, rejected = run.attempts
    assert approved.passed
    assert f"{arguments['order_id']} status delivered" in [check.happened for check in rejected.checks]
    assert figures(run.attempts).pass_k == {1: 0.5, 2: 0}
    to_customer = [each["messages"] for each in model.requests if each["model"] == "customer"]
    reason = task.user_scenario.instructions["reason_for_call"]
    assert reason in to_customer[0][0]["content"]
    assert f"Return from order {arguments['order_id']}" in to_customer[1][-1]["content"]
    assert "Done" in to_customer[2][-1]["content"]


async def test_call_notes_run_side_by_side_and_their_cards_are_approved(benchmark, model, detector):
    everything, tasks = benchmark
    task, write = next(
        (task, writes[0])
        for task in tasks
        if len(writes := [call for call in golds_of(task) if call["name"] in tau2.WRITES]) == 1
        and writes[0]["name"] == "modify_pending_order_address"
    )
    tool, arguments = tau2.our_call(write)
    notes = {"instructions": f"Send {arguments['order_id']} to {arguments['address']}"}
    task = task.model_copy(update={"user_scenario": task.user_scenario.model_copy(update=notes)})
    both_asked = asyncio.Barrier(2)

    async def step(request):
        if "Your last reply" in (last := request["messages"][-1]["content"]):
            return {"content": "Here is the card."}
        if '"card"' in last:
            return {"content": "See #W0000001."}
        await both_asked.wait()
        return model.calling((tool, arguments | {"address": "[ADDRESS_1]"}))

    model.steps.extend([step] * 6)
    (agent,) = candidates(Settings.model_construct(), ["agent"], [model.url])
    scene = Scene(tau2.shop_for(everything, golds_of(task)), "strict", False, lambda _: detector)
    run = Run(model="agent", attempts=[])

    await fill_run(run, agent, scene, [task], play_notes, 2, lambda _: None, jobs=2)

    overall = figures(run.attempts)
    assert (overall.completion, overall.sent_back, overall.replies) == (1, 2, 4)
    clicks = [each.action for each in run.attempts[0].exchanges[1:-1]]
    assert clicks == ["agent clicks approve", "lead clicks approve"]


def test_a_folder_without_the_files_is_a_one_line_error(tmp_path):
    with pytest.raises(SetupError, match=r"db\.json can't be used"):
        load_shop(tmp_path)
    with pytest.raises(SetupError, match="name one with --tasks"):
        load_tasks(tmp_path)
    (tmp_path / "tasks.json").write_text('[{"id": 1}]')
    with pytest.raises(SetupError, match=r"0\.user_scenario is wrong"):
        load_tasks(tmp_path)
