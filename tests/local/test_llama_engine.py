import asyncio
import sys

import psutil
import pytest
import uvloop

from bot.local.llama_engine import LlamaEngine
from bot.local.model import local_model
from bot.ml.embedding import Embedder
from bot.models.protocol import ModelUnavailable
from bot.runtime import child
from bot.runtime.errors import SetupError

# Speaks the child's protocol. Its first argument is run before it is ready; it reports its pid, and
# in place of the output tokens, the last request that was cancelled.
CHILD = """
import json, os, sys, time
def send(**fields): print(json.dumps(fields), flush=True)
send(progress=str(os.getpid()))
exec(sys.argv[1])
cancelled = -1
send(ready=True)
for line in sys.stdin:
    request = json.loads(line)
    if "cancel" in request:
        cancelled = request["cancel"]
        continue
    option = request["arguments"][1][0]
    if option == "crash": os._exit(9)
    if option == "slow": time.sleep(0.3)
    answer = {"error": "ValueError"} if option == "bad" else {"result": [option, 7, cancelled]}
    send(id=request["id"], **answer)
"""


@pytest.fixture
async def launch():
    engines = []

    def launch(before_ready=""):
        pids = asyncio.Queue()
        command = [sys.executable, "-c", CHILD, before_ready]
        engines.append(LlamaEngine(command, lambda pid: pids.put_nowait(int(pid))))
        return engines[-1], pids

    yield launch
    for engine in engines:
        await engine.close()


async def test_a_child_that_died_is_replaced_without_losing_the_request(launch):
    engine, pids = launch()
    await engine.start()
    psutil.Process(await pids.get()).kill()
    assert (await engine.choose([], ["track"])).text == "track"
    assert pids.qsize() == 1


def test_on_uvloop_a_child_whose_input_has_closed_is_replaced_too():
    async def ask():
        engine = LlamaEngine([sys.executable, "-c", CHILD, ""], lambda _: None)
        try:
            await engine.start()
            engine._process.stdin.close()  # as when it has died, and its exit is not reported yet
            await engine._process.stdin.wait_closed()
            return (await engine.choose([], ["track"])).text
        finally:
            await engine.close()

    assert uvloop.run(ask()) == "track"


@pytest.mark.parametrize("option", ["crash", "bad"])
async def test_a_request_that_breaks_the_child_fails_and_the_next_one_works(launch, option):
    engine, _ = launch()
    with pytest.raises(ModelUnavailable):
        await engine.choose([], [option])
    assert (await engine.choose([], ["track"])).text == "track"


async def test_the_child_is_told_of_a_cancellation_and_its_answer_goes_to_nobody_else(launch):
    engine, _ = launch()
    await engine.start()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(engine.choose([], ["slow"]), 0.05)
    assert await engine.choose([], ["track"]) == ("track", 7, 0)


@pytest.mark.parametrize("how", ["cancel", "close"])
async def test_a_long_download_ends_at_once(launch, how):
    engine, pids = launch("time.sleep(600)")
    starting = asyncio.create_task(engine.start())
    pid = await pids.get()
    async with asyncio.timeout(5):
        starting.cancel() if how == "cancel" else await engine.close()
        with pytest.raises(asyncio.CancelledError if how == "cancel" else SetupError):
            await starting
    assert not psutil.pid_exists(pid)


async def test_a_closed_engine_launches_nothing(launch):
    engine, pids = launch()
    await engine.close()
    with pytest.raises(ModelUnavailable):
        await engine.choose([], ["track"])
    assert pids.empty()


async def test_a_crash_at_start_is_reported_with_its_last_words(launch):
    engine, _ = launch("sys.exit('out of memory')")
    with pytest.raises(SetupError, match="status 1: out of memory"):
        await engine.start()


async def test_the_child_gets_no_secrets(launch, monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-test")
    engine, _ = launch("assert 'SLACK_BOT_TOKEN' not in os.environ")
    assert (await engine.choose([], ["track"])).text == "track"


@pytest.mark.long
async def test_a_wrong_model_file_is_a_setup_error_and_start_can_be_tried_again(tmp_path):
    model = local_model(f"local:{tmp_path}/model.gguf", Embedder(print), print)
    with pytest.raises(SetupError, match="no such file"):
        await model.start()
    (tmp_path / "model.gguf").write_text("<html>")
    with pytest.raises(SetupError, match="not a GGUF file"):
        await model.start()


async def test_the_real_child_ends_when_its_parent_is_killed_mid_download(tmp_path):
    asked = asyncio.Queue()
    silent_hub = await asyncio.start_server(lambda _, writer: asked.put_nowait(writer), "127.0.0.1", 0)
    endpoint = f"http://127.0.0.1:{silent_hub.sockets[0].getsockname()[1]}"
    script = (
        "import asyncio; from bot.local.model import LocalEngine; from bot.ml.embedding import Embedder;"
        "asyncio.run(LocalEngine('local:acme/tiny/tiny.gguf', Embedder(print), print).start())"
    )
    settings = child.environment() | {"HF_ENDPOINT": endpoint, "XDG_CACHE_HOME": str(tmp_path)}
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", script, env=settings)
    try:
        connection = await asyncio.wait_for(asked.get(), 60)
        (holder,) = psutil.Process(parent.pid).children()
    finally:
        parent.kill()
        await parent.wait()
    _, alive = await asyncio.to_thread(psutil.wait_procs, [holder], 3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    connection.close()
    silent_hub.close()
