"""What leaves the bot: spans, metrics and logs."""

import os

import aiohttp
import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from bot.app.web import Routes, listening
from bot.evals.idle import eventually
from bot.runtime.errors import SetupError
from bot.trace.otlp_settings import export_is_configured
from tests.support.office import AGENT, LEAD
from tests.support.small_shop import CUSTOMER, DELIVERED, EMAIL, MUG, NEW_ADDRESS, PENDING, PERSONAL


@pytest.fixture
async def collector(tmp_path):
    """Named in `.env`, as an operator would. It keeps each request's headers and body."""
    received = []

    async def take(request):
        received.append((request.headers, await request.read()))
        return web.Response(content_type="application/x-protobuf")

    app = web.Application()
    app.router.add_post("/v1/traces", take)
    async with listening(app, "127.0.0.1", 0) as port:
        settings = f"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{port}\r\nOTEL_EXPORTER_OTLP_HEADERS=team=support\r\n"
        (tmp_path / ".env").write_text(settings, "utf-8-sig")
        yield received
    for name in ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_HEADERS"):
        os.environ.pop(name, None)


def spans_in(received):
    requests = [ExportTraceServiceRequest.FromString(body) for _, body in received]
    scopes = [scope for each in requests for part in each.resource_spans for scope in part.scope_spans]
    return [span for scope in scopes for span in scope.spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


async def metrics_of(bots):
    routes = Routes()
    routes.service = bots.running[0]
    async with (
        listening(routes.app, "127.0.0.1", 0) as port,
        aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response,
    ):
        return await response.text()


def value(page, name, **labels):
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    return sum(
        s.value for s in samples if s.name == f"countersign_{name}" and labels.items() <= s.labels.items()
    )


async def test_spans_metrics_logs_and_traces_hold_no_personal_data(collector, desk, bots, shop, capsys):
    shop.alter(DELIVERED, note="Leave with Tomas Lindqvist")
    calls = [("find_customer", {"email": "[EMAIL_1]"}), ("ingrid_okafor", {"Okafor": EMAIL})]
    desk.model.will(desk.model.calling(*calls) | {"reasoning_content": "Ingrid Okafor asked"})
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG], reason="Ingrid chipped it")
    thread = await desk.asks(f"Ingrid Okafor ({EMAIL}, +1 608 555-0142) returns the mug of {DELIVERED}")
    await desk.clicks(AGENT, thread.card)
    moving = await desk.proposes(
        "change_order_address", f"send to {NEW_ADDRESS}", order_id=PENDING, address="[ADDRESS_1]"
    )
    await desk.clicks(LEAD, moving.card, "reject")
    await desk.commands(f"/cs customer {CUSTOMER}")

    traces, page = bots.stores.traces, await metrics_of(bots)
    stored = [await traces.get(each.id) for each in (await traces.recent()).items]
    await bots.stop()  # which sends the spans that wait

    exported = b"".join(body for _, body in collector).decode("latin-1")
    logs = capsys.readouterr().err
    for text in (exported, page, logs, "".join(each.model_dump_json() for each in stored)):
        assert "return_items" in text
        assert [each for each in PERSONAL if each in text.lower()] == []
    assert collector[0][0]["team"] == "support"
    assert value(page, "jobs_total", kind="message", status="answered") == 2
    assert value(page, "approval_steps_total", event="executed") == 1
    assert (
        value(page, "model_tokens_total", direction="input") == sum(each.input_tokens for each in stored) > 0
    )

    turn = stored[-1]
    spans = {span.name: span for span in spans_in(collector) if span.trace_id.hex().startswith(turn.id)}
    root, chat, tool = (
        spans[name] for name in ("invoke_agent countersign", "chat scripted", "execute_tool return_items")
    )
    assert chat.parent_span_id == tool.parent_span_id == root.span_id
    assert (
        root.start_time_unix_nano
        < chat.start_time_unix_nano
        < chat.end_time_unix_nano
        < root.end_time_unix_nano
    )
    assert attributes(root)["gen_ai.conversation.id"] == turn.conversation
    assert attributes(tool)["gen_ai.tool.name"] == "return_items"
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "scripted",
    }
    assert expected.items() <= attributes(chat).items()
    assert attributes(chat)["gen_ai.usage.input_tokens"] > 0


async def test_a_collector_that_refuses_is_named_in_the_log_and_staff_get_their_answer(
    collector, desk, bots, monkeypatch, capsys
):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{desk.url}/no-such-path")
    await bots.restart()
    assert "Headphones" in (await desk.asks(DELIVERED)).answer
    await bots.stop()
    assert "spans not exported" in capsys.readouterr().err
    assert collector == []


async def test_the_age_of_the_oldest_waiting_message_rises_until_it_is_answered(desk, bots):
    go = desk.model.will_wait("Nothing new.")
    await desk.starts("anything new?")

    async def has_waited():
        return value(await metrics_of(bots), "inbox_oldest_waiting_age_seconds") > 0.2

    await eventually(has_waited)
    assert value(await metrics_of(bots), "inbox_waiting") == 1
    go.set()
    await desk.settled()
    assert value(await metrics_of(bots), "inbox_oldest_waiting_age_seconds") == 0


def test_nothing_is_exported_unless_asked_and_a_wrong_setting_is_named():
    endpoint = {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://collector:4318"}
    assert export_is_configured(endpoint)
    for off in ({}, {"OTEL_EXPORTER_OTLP_ENDPOINT": " "}, endpoint | {"OTEL_SDK_DISABLED": "TRUE"}):
        assert not export_is_configured(off)
    with pytest.raises(SetupError, match="ENDPOINT is wrong"):
        export_is_configured({"OTEL_EXPORTER_OTLP_ENDPOINT": "collector:4318"})
    with pytest.raises(SetupError, match="http/protobuf"):
        export_is_configured(endpoint | {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"})
