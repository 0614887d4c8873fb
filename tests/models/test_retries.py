import asyncio
import time
from email.utils import formatdate

import pytest
from structlog.testing import capture_logs

from bot.models import hosted
from bot.models.protocol import ModelUnavailable
from tests.models.prompts import HELLO
from tests.models.stand_ins.provider import Says, error
from tests.support.office import free_port


@pytest.mark.parametrize(
    ("status", "message", "headers", "requests", "sentence"),
    [
        (500, "boom", {}, 3, "did not answer"),
        (500, "boom", {"x-should-retry": "false"}, 1, "did not answer"),
        (400, "hiccup", {"x-should-retry": "true"}, 3, "HTTP 400"),
        (408, "slow", {"retry-after": "soon"}, 3, "HTTP 408"),
        (529, "overloaded_error", {"retry-after": "nan"}, 3, "busy"),
        (429, "slow down", {"retry-after": "3600", "retry-after-ms": "1"}, 3, "busy"),
        (429, "slow down", {"retry-after": "3600"}, 1, "busy"),
        (429, "slow down", {"retry-after": formatdate(time.time() + 86400, usegmt=True)}, 1, "busy"),
        (429, "insufficient_quota", {}, 1, "out of credit"),
        (400, "billing_error", {}, 1, "out of credit"),
        (429, "GenerateRequestsPerDayPerProjectPerModel", {}, 1, "today"),
        (401, "bad key main-key", {}, 1, "COUNTERSIGN_MODEL_KEY"),
        (400, "API key not valid. Please pass a valid API key.", {}, 1, "COUNTERSIGN_MODEL_KEY"),
        (400, "anthropic-workspace-id is required", {}, 1, "COUNTERSIGN_MODEL_HEADERS"),
        (404, "no model", {}, 1, "COUNTERSIGN_MODEL_URL"),
        (400, "maximum context length", {}, 1, "too long"),
        (400, "exceed_context_size_error", {}, 1, "too long"),
        (400, "prompt is too long", {}, 1, "too long"),
        (400, "content_filter", {}, 1, "declined"),
        (400, "temperature", {}, 2, "HTTP 400"),
        (307, "moved", {"location": "/v1/responses"}, 1, "HTTP 307"),
    ],
)
async def test_only_passing_errors_are_retried(
    provider, connect, status, message, headers, requests, sentence
):
    provider.will(*(error(status, f"{message} (their words)", **headers) for _ in range(5)))
    with capture_logs() as logs, pytest.raises(ModelUnavailable, match=sentence) as raised:
        await connect(model_options={"temperature": 0.1}).reply(HELLO)
    assert len(provider.requests) == requests
    assert logs
    assert not any(secret in f"{logs}{raised.value}" for secret in ("their words", "main-key"))


async def test_the_wait_doubles(provider, connect, monkeypatch):
    monkeypatch.setattr(hosted, "FIRST_WAIT_SECONDS", 0.1)
    provider.will(error(503, "down"), error(503, "down"))
    model, began = connect(), time.monotonic()
    assert (await model.reply(HELLO)).text == "Fine."
    assert time.monotonic() - began >= 0.75 * (0.1 + 0.2)


async def test_a_model_that_hangs_or_is_not_there_is_unavailable(provider, connect):
    provider.will(lambda _: asyncio.sleep(0.4, Says("late")))
    with pytest.raises(ModelUnavailable, match=r"within 0\.1 seconds"):
        await connect(model_timeout_seconds=0.1).reply(HELLO)
    with pytest.raises(ModelUnavailable, match="did not answer"):
        await connect(model_url=f"http://127.0.0.1:{free_port()}/v1").reply(HELLO)
