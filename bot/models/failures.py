"""Why a call failed: a sentence for staff, and whether to try again. A provider's text is for `doctor`."""

import json
import re
import ssl

import httpx

from bot.models.endpoints import SettingNames
from bot.models.protocol import ModelUnavailable
from tools.http.policy import retry_after
from tools.values.text import _

NO_ANSWER = _("The model did not answer.")
NOT_WHOLE = _("The model's answer was cut short or could not be read.")
DECLINED = _("The model's provider declined this request; try other words.")
BUSY = _("The model is busy.")
_UNTRUSTED = _("The model's certificate is not trusted; an admin needs to check it, or set SSL_CERT_FILE.")
_OUT_OF_CREDIT = _("The model's account is out of credit; an admin needs to top it up.")
_OUT_FOR_TODAY = _("The model's quota for today is used up; an admin needs to raise it.")
TOO_LONG = _("This conversation has grown too long for the model; say `forget`, or start a new thread.")

_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_error|credit balance is too low"
)
_BAD_KEY = re.compile(
    "API_KEY_INVALID|API key (not valid|expired)|(invalid|incorrect) api.key", re.IGNORECASE
)
_OVERFLOW = re.compile("context[_ ](length|size|window)|prompt is too long|input token count")
_PASSING = re.compile(r"overloaded_error|api_error|timeout_error|server_error|rate_limit\w*|429|5\d\d")
_USE_RESPONSES = re.compile(r"v1/responses|responses (api|endpoint)", re.IGNORECASE)


class Failure(ModelUnavailable):
    def __init__(
        self, sentence: str, *, passing: bool = False, wait: float | None = None, said: str = ""
    ) -> None:
        super().__init__(sentence)
        self.said = said  # may quote the key or the prompt, so it is never logged or shown to staff
        self.passing = passing
        self.overflowed = sentence == TOO_LONG
        self.wait = wait  # seconds, when the server named them


def asks_for_responses_api(response: httpx.Response) -> bool:
    return response.status_code in (400, 404, 422) and bool(_USE_RESPONSES.search(response.text))


def from_network(error: BaseException) -> Failure:
    while not isinstance(error, OSError) and (cause := error.__cause__ or error.__context__):
        error = cause
    said = str(error) if isinstance(error, OSError) else type(error).__name__
    if isinstance(error, ssl.SSLCertVerificationError):
        return Failure(_UNTRUSTED, said=said)
    return Failure(NO_ANSWER, passing=True, said=said)


def from_status(response: httpx.Response, settings: SettingNames) -> Failure:
    status, said = response.status_code, response.text
    if status == 402 or _NO_CREDIT.search(response.text):
        return Failure(_OUT_OF_CREDIT, said=said)
    if status == 429 and "PerDay" in response.text:  # in the name of Gemini's quota
        return Failure(_OUT_FOR_TODAY, said=said)
    advice = response.headers.get("x-should-retry")
    passing = advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500))
    wait = retry_after(response.headers, None)
    return Failure(_sentence(response, settings), passing=passing, wait=wait, said=said)


def from_error_object(error: object) -> Failure:
    """An error that came after HTTP 200, in the body or in the middle of a stream."""
    said = json.dumps(error)
    if _NO_CREDIT.search(said):
        return Failure(_OUT_OF_CREDIT, said=said)
    if _OVERFLOW.search(said):
        return Failure(TOO_LONG, said=said)
    if isinstance(error, dict) and any(_PASSING.fullmatch(str(error.get(key))) for key in ("type", "code")):
        return Failure(NO_ANSWER, passing=True, said=said)
    return Failure(NOT_WHOLE, said=said)


def _sentence(response: httpx.Response, settings: SettingNames) -> str:
    status = response.status_code
    if "anthropic-workspace-id" in response.text:
        return _(
            "The model's key needs a workspace; an admin needs to put anthropic-workspace-id in {setting}.",
            setting=settings.headers,
        )
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(response.text)):
        return _("The model refused its key; an admin needs to check {setting}.", setting=settings.key)
    if asks_for_responses_api(response):
        return _(
            "The model needs the Responses API; an admin needs to check {setting}.", setting=settings.api
        )
    if status == 404:
        return _("The model was not found; an admin needs to check {setting}.", setting=settings.address)
    if status in (429, 529):
        return BUSY
    if status == 413 or _OVERFLOW.search(response.text):
        return TOO_LONG
    if response.is_server_error:
        return NO_ANSWER
    if "content_filter" in response.text:
        return DECLINED
    return _("The model refused the request (HTTP {status}).", status=status)
