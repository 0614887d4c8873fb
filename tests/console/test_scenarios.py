"""From what staff thought of a turn to a scenario, which is then played."""

import asyncio
import re
import shlex
from unittest.mock import Mock

import pytest
from playwright.async_api import expect
from typer.testing import CliRunner

from bot.cli import app
from bot.config.settings import load_settings
from bot.console.pages.evals import command_for
from bot.demo.run import demo_settings
from bot.evals.candidate import candidates
from bot.evals.loading import SHIPPED, load_scenarios
from bot.evals.playing import play
from bot.evals.shelf import Shelf
from bot.evals.stage import Scene, open_stage
from bot.fake_slack import Workspace
from bot.knowledge.document import Document, Heading, Paragraph
from tests.evals.ideal import SAMPLE
from tests.support.console import TOKEN, rates, words_of
from tests.support.office import LEAD
from tests.support.small_shop import DELIVERED, EMAIL, HEADPHONES, MUG, NEW_ADDRESS, PENDING, PERSONAL, WATCH
from tools import Rules


@pytest.fixture
def shelf():
    return Shelf(load_settings().data_dir)


@pytest.fixture
def countersign(detector, monkeypatch):
    """The command in a thread, with the scrubber that is loaded already. Gives what it printed."""
    monkeypatch.setattr("bot.privacy.detection.detector.Detector", lambda _: detector)
    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_model", Mock(side_effect=OSError("not needed")))
    monkeypatch.setattr("bot.cli.eval.run_until_stopped", lambda main, _: asyncio.run(main))

    def run(*words):
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return lambda *words: asyncio.to_thread(run, *words)


def failures(attempt):
    return [check.expected for check in attempt.checks if not check.passed]


async def test_each_kind_of_feedback_makes_a_scenario_that_fails_until_the_bot_does_better(
    desk, console, shelf, detector
):
    async def saved(name, **form):
        response = await console.post(f"/traces/{await console.last_turn()}/scenario", name=name, **form)
        assert response.url.path == f"/console/evals/scenarios/{name}", words_of(response)

    def moving(request):
        said = [each["content"] for each in request["messages"] if each["role"] == "user"][-1]
        address = re.findall(r"\[ADDRESS_\d+\]", said)[-1]
        return model.calling(("change_order_address", {"order_id": PENDING, "address": address}))

    model, unhelpful = desk.model, "**Ask** [PERSON_1]:\n\n- by Q&A\n- by <post>"
    model.will_call("find_customer", email="[EMAIL_1]").will_say("That is [PERSON_1].")
    thread = await desk.asks(f"who is {EMAIL}?")
    model.will_say(unhelpful)
    await thread.says("what did she order?")
    await rates(desk, thread, "down")
    assert "Thumbs down Agent" in await console.reads("/review")
    await saved("thumbs", says="[PERSON_1]")

    thread = await desk.proposes("return_items", "return the mug", order_id=DELIVERED, item_ids=[WATCH])
    await desk.clicks(LEAD, thread.card, "reject")
    await saved("rejected")

    thread = await desk.proposes("return_items", "return the mug", order_id=DELIVERED, item_ids=[HEADPHONES])
    await desk.clicks(LEAD, thread.card, "edit")
    block = next(each for each in desk.slack.modal(LEAD).view["blocks"] if each.get("block_id") == "item_ids")
    await desk.submits(
        LEAD, item_ids=[o["value"] for o in block["element"]["options"] if "Mug" in str(o["text"])]
    )
    await desk.clicks(LEAD, thread.card)
    assert "Done" in thread.card.all_text  # so the scenario's order must be set back
    await saved("edited")

    model.will(moving).will_say("")
    await desk.asks(f"send {PENDING} to {NEW_ADDRESS}")
    await saved("right")

    assert "Nothing to review" in await console.reads("/review")
    written = "".join(each.read_text() for each in shelf.scenario_files()).lower()
    assert [each for each in PERSONAL if each in written] == ["example.com"]

    scenarios = {each.name: each for each in load_scenarios([shelf.scenarios], SAMPLE)}
    (candidate,) = candidates(load_settings(), [])
    scene = Scene(SAMPLE, documents=False, detector=lambda _: detector)
    async with open_stage(candidate, scene, lambda _: None) as stage:
        for answer, failed in ((unhelpful, 1), ("[PERSON_1] ordered a Mug.", 0)):
            model.will_call("find_customer", email="[EMAIL_1]").will_say("That is [PERSON_1].").will_say(
                answer
            )
            assert len(failures(await play(stage, scenarios["thumbs"]))) == failed
        for name, wrong in (("rejected", WATCH), ("edited", HEADPHONES)):
            for item, failed in ((wrong, 1), (MUG, 0)):
                model.will_propose("return_items", order_id=DELIVERED, item_ids=[item])
                assert len(failures(await play(stage, scenarios[name]))) == failed, (name, item)
        model.will(moving).will_say("")
        assert failures(await play(stage, scenarios["right"])) == []


async def test_nothing_is_lost_when_a_scenario_can_not_be_made(desk, console, shelf, shop):
    await rates(desk, await desk.asks(f"is {DELIVERED} insured?"), "down")
    turn = await console.last_turn()

    shop.down = {"get_order"}
    assert "The shop did not answer" in words_of(await console.post(f"/traces/{turn}/scenario"))
    shop.down = set()
    assert "1 to 60 letters" in words_of(await console.post(f"/traces/{turn}/scenario", name="../.."))
    taken = load_scenarios([], SAMPLE)[0].name
    assert "name is taken" in words_of(await console.post(f"/traces/{turn}/scenario", name=taken))
    assert shelf.scenario_files() == []
    assert "insured?" in await console.reads("/review")

    assert "Nothing to review" in words_of(await console.post(f"/traces/{turn}/reviewed"))


async def test_one_command_saves_a_scenario_that_eval_then_finds(desk, console, shelf, countersign):
    await rates(desk, await desk.asks(f"is {DELIVERED} insured?"), "down")
    command = ["eval", "add", await console.last_turn(), "--name", "Is it insured?", "--says", "no"]

    assert await countersign(*command) == f"{shelf.scenarios / 'is-it-insured.yaml'}\n"
    listed = await countersign("eval", "--check", "--tag", "saved")
    assert '"says":[["no"]],"never_says":["I have nothing to add."]' in listed


async def test_from_a_thumbs_down_to_its_trace_a_rerun_and_a_scenario_that_runs(desk, console, countersign):
    desk.model.will_say("I would not know.")
    async with desk.page() as workspace:
        await workspace.ask(f"deal with the mug in {DELIVERED}")
        await workspace.thread.get_by_test_id("thumbs-down").click()
        await desk.slack.until(lambda: _to_review(console))

        page = workspace.page
        await page.goto(str(console.http.base_url.join("/console/review")))
        await page.get_by_label("Console token").fill(TOKEN)
        await page.get_by_role("button", name="Sign in").click()
        await page.get_by_role("link", name="deal with the mug").click()
        await expect(page.get_by_test_id("answered")).to_have_text("I would not know.")
        await page.get_by_text("Tool get_order").click()
        await expect(page.get_by_test_id("waterfall").get_by_text("[EMAIL_1]")).to_be_visible()

        desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
        await page.get_by_role("link", name="Edit and rerun").click()
        await page.get_by_label("Message").fill(f"return the mug in {DELIVERED}")
        await page.get_by_role("button", name="Rerun on the model").click()
        await expect(page.get_by_test_id("differences")).to_contain_text("return_items")

        await page.get_by_role("button", name="Save as scenario").click()
        command = await page.get_by_test_id("command").inner_text()

    assert not await _to_review(console)
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    assert "scripted: 1 of 1 passed" in await countersign(*command.split()[1:])
    assert "return the mug" in desk.model.last_prompt
    assert "1 100%" in await console.reads("/evals")


async def _to_review(console):
    return (await console.bots.stores.traces.to_review()).items


async def test_a_scenario_carries_the_rules_and_passages_of_its_turn(
    warm_embedder, desk, bots, console, shelf, detector
):
    def will_answer():
        desk.model.will_call("search_knowledge", query="What does gift wrapping cost?").will_call(
            "return_policy"
        )
        desk.model.will_say("Wrapping is $4.75, and returns take 10 days.")

    wrapping = Document(
        [Heading(1, "Gifts"), Heading(2, "Wrapping"), Paragraph("Gift wrapping costs $4.75.")]
    )
    bots.running[0].services.knowledge.add_document(wrapping, "gifts", "gifts")
    bots.set_policy(
        '[rules]\npreset = "strict"\n[rules.returns]\nwindow_days = 10\ncategory_window_days = {Mug = 3}'
    )
    rules = bots.stores.policy.current.rules
    will_answer()
    await desk.asks("what does gift wrapping cost, and how long is the return window?")
    bots.set_policy("[rules.returns]\nwindow_days = 60\n[approvals]\nself_approval_limit = 75")
    await console.post(f"/traces/{await console.last_turn()}/scenario", says="$4.75\n10 days")

    (scenario,) = load_scenarios([shelf.scenarios], SAMPLE)
    (candidate,) = candidates(load_settings(), [])
    async with open_stage(candidate, Scene(SAMPLE, detector=lambda _: detector), lambda _: None) as stage:
        will_answer()
        assert failures(await play(stage, scenario)) == []
        played = stage.bot.stores.policy.current
        assert played.rules.model_dump(exclude={"preset"}) == rules.model_dump(exclude={"preset"})
        assert played.approvals.self_approval_limit == 75
        assert "Gifts › Wrapping" in desk.model.last_prompt

        await stage.reset()
        assert stage.bot.stores.policy.current.rules == Rules()
        assert [each.name for each in stage.bot.services.knowledge.documents()] == ["sample-policy.md"]


async def test_the_demos_command_names_its_model_and_its_folder(tmp_path, monkeypatch):
    for name in ("COUNTERSIGN_MODEL", "COUNTERSIGN_MODEL_URL", "COUNTERSIGN_DATA_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", str(tmp_path / "my data"))
    demo = demo_settings(load_settings(), Workspace([], []), "http://127.0.0.1/")
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setattr("bot.cli.eval._evaluate", evaluate := Mock())

    result = CliRunner().invoke(app, shlex.split(command_for(demo, SHIPPED / "replies.yaml"))[1:])

    assert result.exit_code == 0, result.output
    (model,), *_, shelf = evaluate.call_args.args
    assert model.settings.model_is_local and shelf.runs == Shelf(demo.data_dir).runs
