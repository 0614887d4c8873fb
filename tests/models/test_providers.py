"""What particular providers send, refuse and want back."""

import ssl
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
from aiohttp import web

from bot.agent import tracing
from bot.config.settings import Settings, load_settings
from bot.memory.records import BotMessage, StaffMessage
from bot.models.endpoints import main_endpoint
from bot.models.protocol import ModelUnavailable
from bot.runtime.errors import SetupError
from tests.models.prompts import HELLO, after
from tests.models.stand_ins.provider import Says, error, event_stream
from tests.tools.http.test_client import DENIED, server

CALL = {"id": "c1", "function": {"name": "get_order", "arguments": "{}"}}


def ending(reason, stream=False, **message):
    choice = {"delta" if stream else "message": message, "finish_reason": reason}
    return event_stream([{"choices": [choice]}]) if stream else web.json_response({"choices": [choice]})


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("reason", ["model_length", "abort", "MAX_TOKENS", "one_not_yet_invented"])
async def test_an_answer_that_did_not_end_well_is_not_used(provider, connect, reason, stream):
    provider.will(ending(reason, stream, content="The refund is"))
    with pytest.raises(ModelUnavailable, match="cut short"):
        await connect().reply(HELLO)


async def test_an_answer_cut_for_want_of_machines_is_asked_for_again(provider, connect):
    provider.will(ending("insufficient_system_resource", content="It is"), ending("eos", content="Sent."))
    assert (await connect().reply(HELLO)).text == "Sent."


@pytest.mark.parametrize(
    ("api", "complaint"),
    [
        ("chat", "max_tokens is too large: {}. This model supports at most 4096 completion tokens"),
        ("chat", "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]"),
        (
            "chat",
            "This model's maximum context length is 9000 tokens (5000 in the messages, {} in the completion)",
        ),
        ("anthropic", "max_tokens: {} > 4096, which is the maximum allowed"),
        ("responses", "max_output_tokens must be less than or equal to 4096"),
    ],
)
async def test_an_output_limit_that_is_refused_is_lowered_for_good(provider, connect, api, complaint):
    def limit(body):
        return body.get("max_tokens") or body["max_output_tokens"]

    provider.will(
        *[lambda b: error(400, complaint.format(limit(b))) if limit(b) > 4096 else Says("Fine.")] * 4
    )
    model = connect(model_api=api)
    await model.reply(HELLO)
    await model.reply(HELLO)
    assert list(map(limit, provider.requests)) == [16_000, 8_000, 4_000, 4_000]


@pytest.mark.parametrize("stream", [False, True])
async def test_reasoning_goes_back_under_its_own_name_unless_that_is_refused(provider, connect, stream):
    provider.will(ending("tool_calls", stream, reasoning="Hm.", tool_calls=[CALL]))
    provider.will(error(400, "property 'reasoning' is unsupported"))
    model = connect()
    await model.reply(after(HELLO, await model.reply(HELLO)))
    second, third = (request["messages"][2] for request in provider.requests[1:])
    assert second["reasoning"] == "Hm." and "reasoning_content" not in second
    assert "Hm." not in str(third)


async def test_a_phase_goes_back_with_changed_and_with_stored_messages(provider, connect):
    said = {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Ann?"}]}
    call = {"type": "function_call", "call_id": "c1", "name": "get_order"}
    provider.will(web.json_response({"output": [said, call]}))
    model = connect(model_api="responses")
    prompt = after(HELLO, replace(await model.reply(HELLO), text="[PERSON_1]?"))
    await model.reply(
        replace(prompt, messages=[*prompt.messages, BotMessage(text="Sent."), StaffMessage(text="ok")])
    )
    phases = [item["phase"] for item in provider.requests[-1]["input"] if item.get("role") == "assistant"]
    assert phases == ["commentary", "final_answer"]


@pytest.mark.parametrize(("path", "api"), [("/responses", "responses"), ("/messages/", "anthropic")])
async def test_a_pasted_path_picks_the_api(provider, connect, path, api):
    await connect(model_url=provider.url + path).reply(HELLO)
    assert provider.apis == [api]


def test_the_path_wins_over_the_host():
    settings = Settings(model="m", model_url="https://api.anthropic.com/v1/chat/completions")
    assert main_endpoint(settings).api is None


async def test_headers_go_to_their_own_server_alone(provider, connect):
    provider.will(error(401, "no"))
    backup = 'fallback = "b"\n[endpoints.b]\nmodel = "b"\nurl = "$URL"\nheaders = {x-team = "b"}'
    await connect(backup, model_api="anthropic", model_headers={"anthropic-workspace-id": "w1"}).reply(HELLO)
    sent = [(each.get("anthropic-workspace-id"), each.get("x-team")) for each in provider.headers]
    assert sent == [("w1", None), (None, "b")]


@pytest.mark.parametrize("value", ["name: value", '{"a": "b\\nc"}'])
def test_headers_that_cannot_be_sent_stop_the_start(monkeypatch, value):
    monkeypatch.setenv("COUNTERSIGN_MODEL_HEADERS", value)
    with pytest.raises(SetupError, match="COUNTERSIGN_MODEL_HEADERS is wrong"):
        load_settings()


async def test_a_self_signed_certificate_is_named(connect):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), check=True, capture_output=True)  # noqa: ASYNC221
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    await (runner := web.AppRunner(web.Application())).setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
    with pytest.raises(ModelUnavailable, match="certificate is not trusted") as raised:
        await connect(model_url=f"https://127.0.0.1:{runner.addresses[0][1]}/v1").reply(HELLO)
    await runner.cleanup()
    assert "CERTIFICATE_VERIFY_FAILED" in raised.value.said


async def test_the_model_is_reached_through_the_proxy(connect, monkeypatch):
    async with server(DENIED, DENIED, DENIED) as (proxy, heard):
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy}")
        with pytest.raises(ModelUnavailable):
            await connect(model_url="https://model.test/v1").reply(HELLO)
    assert heard[0].startswith("CONNECT model.test:443")


async def test_the_trace_of_a_failed_call_names_its_provider(provider, connect, monkeypatch):
    step = SimpleNamespace(name="model", data={})
    monkeypatch.setattr(tracing.recording, "step", lambda *_, **__: nullcontext(step))
    provider.will(error(401, "no"))
    with pytest.raises(ModelUnavailable):
        await tracing.model_call(HELLO, connect(model_api="anthropic").reply(HELLO))
    assert (step.name, step.data["provider"]) == ("main", "anthropic")
