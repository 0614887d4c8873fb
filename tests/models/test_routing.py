import asyncio
from dataclasses import replace
from pathlib import Path

import pytest

from bot.config.models import ModelOptions
from bot.config.policy import load_policy
from bot.config.settings import Settings
from bot.models.easy import is_easy
from bot.models.protocol import ModelUnavailable
from bot.models.routing import build_model
from bot.runtime.errors import SetupError
from tests.models.prompts import HELLO, LOOK_UP, PREFETCHED, after, asking
from tests.models.stand_ins.provider import Says, error

OTHER = '\n[endpoints.other]\nmodel = "other"\n'
WHERE = asking("Where is W1?")


async def test_after_the_retries_the_fallback_takes_the_rest_of_the_turn(provider, connect):
    provider.will(*(error(503, "down") for _ in range(3)), Says(calls=LOOK_UP, thinks=True))
    model = connect(f'fallback = "other"{OTHER}api = "anthropic"')
    answer = await model.reply(after(HELLO, await model.reply(HELLO)))
    await model.reply(HELLO)
    assert provider.models == ["main"] * 3 + ["other", "other", "main"]
    assert answer.usage.model == "other"
    assert "sealed-" in str(provider.requests[4])


async def test_when_both_fail_staff_hear_what_is_wrong_with_the_main_one(provider, connect):
    provider.will(error(401, "no"), error(404, "no"))
    with pytest.raises(ModelUnavailable, match="COUNTERSIGN_MODEL_KEY"):
        await connect(f'fallback = "other"{OTHER}').reply(HELLO)
    assert provider.models == ["main", "other"]


async def test_the_cheap_model_takes_easy_calls_but_no_retry_and_hands_back_failures(provider, connect):
    model = connect(f'cheap = "other"{OTHER}')
    await model.reply(WHERE)
    await model.reply(replace(WHERE, stage="retry"))
    provider.will(error(404, "no"))
    await model.reply(WHERE)
    assert provider.models == ["other", "main", "other", "main"]


@pytest.mark.parametrize(
    ("prompt", "easy"),
    [
        (after(WHERE, PREFETCHED), True),
        (asking("W1 到哪了"), True),
        (asking("Can you cancel W1?"), False),
        (asking("W1 可以退吗"), False),
        (asking("the blue one"), False),
        (asking("What about this? " + "word " * 40), False),
        (after(WHERE, PREFETCHED, "failed"), False),
        (after(after(after(WHERE, PREFETCHED), PREFETCHED), PREFETCHED), False),
        (replace(WHERE, messages=[*asking("cancel W2").messages, *WHERE.messages]), False),
        (replace(WHERE, messages=[]), False),
    ],
)
def test_easy_means_one_short_question_that_goes_smoothly(prompt, easy):
    assert is_easy(prompt) is easy


async def test_a_conversation_stays_on_its_side_of_the_split(connect):
    async def sides(share):
        model = connect(f'split = {{endpoint = "other", share = {share}}}{OTHER}')
        replies = [await model.reply(asking("hi", conversation=f"c{n}")) for n in range(60)]
        assert {(r.usage.variant, r.usage.model) for r in replies} == {("A", "main"), ("B", "other")}
        return {n for n, reply in enumerate(replies) if reply.usage.variant == "B"}

    quarter = await sides(0.25)
    assert 7 <= len(quarter) <= 23
    assert quarter == await sides(0.25) < await sides(0.75)


async def test_each_stage_has_its_temperature_unless_the_field_is_left_out(provider, connect):
    temperatures = "temperatures = {decide = 0, answer = 0.7}"
    model = connect(temperatures)
    for stage in ("decide", "answer", "retry"):
        await model.reply(replace(HELLO, stage=stage))
    await connect(temperatures, model_options={"temperature": None}).reply(HELLO)
    assert [request.get("temperature") for request in provider.requests] == [0, 0.7, None, None]


async def test_simultaneous_calls_are_capped(provider, connect):
    running, peaks = set(), []

    async def slowly(body):
        running.add(id(body))
        peaks.append(len(running))
        await asyncio.sleep(0.1)
        running.remove(id(body))
        return Says("Fine.")

    provider.will(*[slowly] * 7)
    model = connect("max_concurrent_calls = 3")
    await asyncio.gather(*(model.reply(HELLO) for _ in range(7)))
    assert (len(peaks), max(peaks)) == (7, 3)


@pytest.mark.parametrize(
    ("lines", "authorization"),
    [
        ("", "Bearer main-key"),
        ('url = "$URL"', None),
        ('url = "$URL"\nkey_env = "KEY_IN_FILE"', "Bearer from-file"),
        ('url = "$URL"\nkey_env = "KEY_IN_BOTH"', "Bearer from-environment"),
    ],
)
async def test_an_endpoint_gets_only_its_own_key(provider, connect, monkeypatch, lines, authorization):
    Path(".env").write_text("KEY_IN_FILE=from-file\nKEY_IN_BOTH=from-file\n")  # noqa: ASYNC240
    monkeypatch.setenv("KEY_IN_BOTH", "from-environment")
    await connect(f'cheap = "other"{OTHER}{lines}').reply(WHERE)
    assert provider.headers[0].get("authorization") == authorization


async def test_an_endpoint_has_its_own_request_fields(provider, connect):
    toml = f'cheap = "other"{OTHER}options = {{top_p = 0.9}}\nomit = ["temperature"]'
    await connect(toml, model_options={"seed": 1}, model_stream=False).reply(WHERE)
    assert set(provider.requests[0]) == {"model", "messages", "tools", "max_tokens", "top_p"}
    assert provider.requests[0]["top_p"] == 0.9


@pytest.mark.parametrize(("value", "problem"), [("", "is not set"), ("“sk-pasted”", "is wrong")])
async def test_a_missing_or_mangled_key_stops_the_start(connect, monkeypatch, value, problem):
    monkeypatch.setenv("OTHER_KEY", value)
    with pytest.raises(SetupError, match=f"^OTHER_KEY {problem}[^\n]*$") as raised:
        connect(f'{OTHER}key_env = "OTHER_KEY"')
    assert "sk-pasted" not in str(raised.value)


@pytest.mark.parametrize(
    ("toml", "problem"),
    [
        ('fallback = "typo"', "fallback names 'typo'"),
        ('endpoints.x = {model = "local:small.gguf"}', "can't share turns"),
        ('endpoints.x = {model = "m", key = "sk-pasted"}', "no such key"),
        ('endpoints.x = {model = "m", key_env = "sk-pasted"}', "name of an environment variable"),
        ('endpoints.x = {model = "m", options = {day = 2026-01-01}}', "only what JSON has"),
        ("max_concurrent_calls = 0", "max_concurrent_calls"),
    ],
)
def test_a_mistake_in_the_options_is_named_and_no_key_repeated(toml, problem):
    path = Path("countersign.toml")
    path.write_text(f"[models]\n{toml}")
    with pytest.raises(SetupError, match=problem) as raised:
        load_policy(path)
    assert "sk-pasted" not in str(raised.value)


def test_the_local_model_is_used_alone():
    settings, guided = Settings(model="local:small.gguf"), object()
    assert build_model(settings, ModelOptions(), {"local:small.gguf": guided}.get) is guided
    with pytest.raises(SetupError, match="remove fallback"):
        build_model(settings, ModelOptions(fallback="x", endpoints={"x": {"model": "m"}}), pytest.fail)
