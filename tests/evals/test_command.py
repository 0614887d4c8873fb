import asyncio
import signal
import socket
from pathlib import Path
from select import select
from threading import Thread
from unittest.mock import Mock

import pytest
from aiohttp import web
from typer.testing import CliRunner

from bot.app.web import listening
from bot.cli import app
from bot.config.settings import load_settings
from bot.evals.candidate import candidates
from bot.evals.results import load_run
from bot.runtime.errors import SetupError
from tests.support.model import ScriptedModel

SCENARIO = """
scenarios:
  - name: wrapping
    turns:
      - say: do we charge for gift wrapping?
        expect: {calls: {tool: search_knowledge}, says: free}
"""


@pytest.fixture
def model():
    """Served from a thread, as the command needs this one for its own event loop."""
    scripted, routes, loop = ScriptedModel(), web.Application(), asyncio.new_event_loop()
    scripted.attach(routes)
    server = listening(routes, "127.0.0.1", 0)
    scripted.url = f"http://127.0.0.1:{loop.run_until_complete(server.__aenter__())}/v1"
    (thread := Thread(target=loop.run_forever)).start()
    yield scripted
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(server.__aexit__(None, None, None))
    loop.close()


@pytest.fixture
def countersign_eval(detector, monkeypatch):
    monkeypatch.setattr("bot.privacy.detection.detector.Detector", lambda _: detector)
    # Search goes on by keywords, and the tests don't wait for a model that they are not about.
    monkeypatch.setattr("bot.ml.embedding.embedder.prepared_model", Mock(side_effect=OSError("not here")))
    Path("mine.yaml").write_text(SCENARIO)
    return lambda line: CliRunner().invoke(app, f"eval {line}", catch_exceptions=False)


def test_two_models_are_run_and_compared_and_the_real_setup_is_left_alone(
    countersign_eval, model, monkeypatch
):
    Path("countersign.toml").write_text(
        '[tools]\noff = ["search_knowledge"]\n[models.prices.good]\ninput = 2.5\noutput = 10\n'
    )
    model.will_call("search_knowledge", query="gift wrapping").will_say("It is free.").will_say("No idea.")
    with socket.create_server(("127.0.0.1", 0)) as real_service:
        address = f"127.0.0.1:{real_service.getsockname()[1]}"
        monkeypatch.setenv("REDIS_URL", f"redis://{address}")
        monkeypatch.setenv("SLACK_API_URL", f"http://{address}/")
        ran = countersign_eval(
            f"mine.yaml --model good --model bad --url {model.url} --threshold 0.9 --out run.json"
        )
        assert select([real_service], [], [], 0)[0] == []
    assert not Path("data").exists()

    assert ran.exit_code == 1
    assert ran.stderr.endswith("bad completed 0.0%, under the threshold of 90.0%.\n")
    for line in ("good: 1 of 1 passed", "expected: a reply with 'free'", "happened: No idea."):
        assert line in ran.stdout
    assert [request["model"] for request in model.requests] == ["good", "good", "bad"]
    assert "Gift wrapping is free" in model.seen
    assert load_run(Path("run-a.json")).attempts[0].exchanges[0].cost > 0

    compared = countersign_eval("compare run-a.json run-b.json")
    assert "Better in A: wrapping" in compared.stdout
    assert ran.stdout.endswith(compared.stdout)


def test_a_run_that_is_interrupted_keeps_what_it_has(countersign_eval, model):
    model.will_say("No idea.").will(lambda _: signal.raise_signal(signal.SIGINT) or {"content": "No idea."})
    ran = countersign_eval(f"mine.yaml --model m --url {model.url} --repeat 50 --out run.json")
    run = load_run(Path("run.json"))
    assert (ran.exit_code, run.finished) == (130, False)
    assert 1 <= len(run.attempts) < 50


def test_the_configured_key_goes_to_the_configured_server_alone(monkeypatch):
    configured, other = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    monkeypatch.setenv("COUNTERSIGN_MODEL_URL", configured)
    monkeypatch.setenv("COUNTERSIGN_MODEL_KEY", "ours")
    monkeypatch.setenv("OTHER_KEY", "theirs")
    first, second = candidates(load_settings(), ["a", "b"], [configured, other])
    assert (first.settings.model_key.get_secret_value(), second.settings.model_key) == ("ours", None)
    (third,) = candidates(load_settings(), ["b"], [other], ["OTHER_KEY"])
    assert third.settings.model_key.get_secret_value() == "theirs"


def test_a_named_model_is_measured_without_the_fallback(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_MODEL", "main")
    monkeypatch.setenv("COUNTERSIGN_MODEL_URL", "http://127.0.0.1:1/v1")
    Path("countersign.toml").write_text(
        '[models]\nfallback = "spare"\n[models.endpoints.spare]\nmodel = "m"\n'
    )
    assert candidates(load_settings(), [])[0].tables["models"]["fallback"] == "spare"
    assert candidates(load_settings(), ["local"])[0].tables["models"] == {}


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (([],), "No model is set"),
        ((["m"],), "m has no URL"),
        ((["m"], ["localhost"]), "starting with http"),
        ((["a", "b", "c"],), "more than twice"),
        ((["m"], ["http://127.0.0.1:1", "http://127.0.0.1:2"]), "--url is given more often"),
        ((["m"], ["http://127.0.0.1:1"], ["NO_SUCH_KEY"]), "key is not set"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_at_once(arguments, error):
    with pytest.raises(SetupError, match=error):
        candidates(load_settings(), *arguments)
