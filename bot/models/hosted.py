"""One model behind HTTP, in any of the three APIs: the call, its retries, and what it cost."""

import asyncio
import json
import random
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import httpx
import structlog
from pydantic_core import PydanticSerializationError, to_json

from bot.config.models import Price, Temperatures
from bot.models import failures, provenance, sse
from bot.models.apis.anthropic import AnthropicMessages
from bot.models.apis.api import Api, Json
from bot.models.apis.chat import ChatCompletions
from bot.models.apis.history import digest
from bot.models.apis.responses import Responses
from bot.models.endpoints import Endpoint
from bot.models.failures import Failure
from bot.models.protocol import Prompt, Reply, Usage
from bot.models.usage import estimate
from tools.http.client import open_client
from tools.values.text import _

log = structlog.get_logger()

TRIES = 3
FIRST_WAIT_SECONDS = 0.5
_JSON = {"content-type": "application/json"}
_REFUSES_STREAM = re.compile(r"\bstream(?:s|ed|ing)?\b|\bsse\b", re.IGNORECASE)
_ABOUT_THINKING = re.compile("thinking|reasoning|signature|encrypted", re.IGNORECASE)


class HostedModel:
    def __init__(self, endpoint: Endpoint, price: Price | None, temperatures: Temperatures) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._url_for = cache(endpoint.url_for)
        self._price = price
        self._temperatures = temperatures
        self._apis = {api.name: api for api in (ChatCompletions(), Responses(), AnthropicMessages())}
        self._api = self._apis[endpoint.api or "chat"]
        self._api_is_settled = endpoint.api is not None
        # The router caps the calls; a second cap here would only turn waiting into timeouts.
        self._client = open_client(connections=None, timeout=httpx.Timeout(None, connect=5))

    async def close(self) -> None:
        await self._client.aclose()

    async def reply(self, prompt: Prompt) -> Reply:
        try:
            return await self._in_time(prompt)
        except Failure as failure:
            failure.usage = Usage(self._endpoint.model, provider=_provider(self._api))
            raise

    async def _in_time(self, prompt: Prompt) -> Reply:
        seconds = self._endpoint.timeout
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            async with asyncio.timeout_at(deadline):
                return await self._with_retries(prompt, deadline)
        except TimeoutError:
            log.warning("model timed out", endpoint=self.name)
            raise Failure(
                _("The model did not answer within {seconds} seconds.", seconds=f"{seconds:g}")
            ) from None

    async def _with_retries(self, prompt: Prompt, deadline: float) -> Reply:
        for failed in range(TRIES - 1):
            try:
                return await self._ask(prompt)
            except Failure as failure:
                back_off = FIRST_WAIT_SECONDS * 2**failed * random.uniform(0.75, 1)
                wait = back_off if failure.wait is None else failure.wait
                if not failure.passing or asyncio.get_running_loop().time() + wait >= deadline:
                    raise
            await asyncio.sleep(wait)
        return await self._ask(prompt)

    async def _ask(self, prompt: Prompt) -> Reply:
        """One try. A refusal that can be met by a different request leads to that request at once."""
        refused: list[Json] = []
        api, body = self._api, self._body(prompt)
        while not (response := await self._post(api, body, prompt)).is_success:
            log.warning("model refused", endpoint=self.name, status=response.status_code)
            refused.append(body)
            may_mend = self._learn(api, body, response)
            api, body = self._api, self._body(prompt)
            if may_mend and body in refused and _ABOUT_THINKING.search(response.text):
                prompt = provenance.only_from(None, prompt)
                body = self._body(prompt)
            if not may_mend or body in refused:
                raise failures.from_status(response, self._endpoint.settings)
        if api.name == "responses":
            self._api_is_settled = True
        return self._read(api, body, response)

    def _learn(self, api: Api, sent: Json, response: httpx.Response) -> bool:
        """True when the request itself was at fault, so that another one may pass."""
        status = response.status_code
        if status in (400, 422) and not api.lower_limit(response.text, sent):
            api.learn(response.text, sent)
        at_fault = status in (400, 422, 501)
        if at_fault and sent.get("stream") and (status == 501 or _REFUSES_STREAM.search(response.text)):
            api.learned["stream"] = None
        if not self._api_is_settled:
            if api.name == "chat" and failures.asks_for_responses_api(response):
                log.info("model asked for the Responses API", endpoint=self.name)
                self._api = self._apis["responses"]
            elif api.name == "responses" and status in (404, 405):  # a gateway that only passed the advice on
                self._api = self._apis["chat"]
        return at_fault or api is not self._api

    def _body(self, prompt: Prompt) -> Json:
        api, endpoint = self._api, self._endpoint
        fields = {
            "model": endpoint.model,
            **api.defaults,
            "stream": endpoint.stream or None,
            **endpoint.extra,
        }
        temperature = getattr(self._temperatures, prompt.stage)
        if temperature is not None and api.takes_temperature and fields.get("temperature", 0) is not None:
            fields["temperature"] = temperature
        body = api.request(provenance.only_from(self._maker(api), prompt), fields | api.learned)
        return {name: value for name, value in body.items() if value is not None}

    def _maker(self, api: Api) -> str:
        return digest([self.name, self._endpoint.url, self._endpoint.model, api.name])[:12]

    async def _post(self, api: Api, body: Json, prompt: Prompt) -> httpx.Response:
        key = self._endpoint.key.get_secret_value() if self._endpoint.key else None
        try:
            async with self._client.stream(
                "POST",
                self._url_for(api.name),
                headers=_lower(api.headers(key)) | _lower(self._endpoint.headers) | _JSON,
                content=_compact(body),
            ) as response:
                if prompt.on_text and response.is_success and sse.is_stream(response):
                    return await sse.overhear(response, api.text_in, prompt.on_text)
                await response.aread()
                return response
        except httpx.HTTPError as error:
            log.warning("model unreachable", endpoint=self.name, cause=type(error).__name__)
            raise failures.from_network(error) from None

    def _read(self, api: Api, sent: Json, response: httpx.Response) -> Reply:
        try:
            answer = api.join(sse.events(response.text)) if sse.is_stream(response) else response.json()
            if answer.get("error"):
                raise failures.from_error_object(answer["error"])
            reply, tokens = api.read(answer, sent)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            log.warning("model reply unreadable", endpoint=self.name, cause=type(error).__name__)
            raise Failure(failures.NOT_WHOLE, passing=sse.is_stream(response), said=response.text) from None
        written = [reply.text, reply.reasoning or "", *(call.name + call.arguments for call in reply.calls)]
        tokens = replace(
            tokens,
            input=tokens.input or estimate(_compact(sent).decode()),
            output=tokens.output or estimate("".join(written)),
        )
        cost = tokens.cost(self._price)
        usage = Usage(self._endpoint.model, None, tokens.input, tokens.output, cost, _provider(api))
        return replace(provenance.marked(reply, self._maker(api)), usage=usage)


def _provider(api: Api) -> str:
    return "anthropic" if api.name == "anthropic" else "openai"


def _lower(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}


def _compact(body: Json) -> bytes:
    try:
        return to_json(body)
    except PydanticSerializationError:  # a model can write half a surrogate pair
        return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
