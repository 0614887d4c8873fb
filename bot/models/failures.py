"""Why a call failed: a sentence for staff, and whether to try again. A provider's text goes no further."""

import re

import httpx

from bot.models.endpoints import SettingNames
from bot.models.protocol import ModelUnavailable
from tools.http.policy import retry_after
from tools.values.text import _

NO_ANSWER = _("The model did not answer.")
NOT_WHOLE = _("The model's answer was cut short or could not be read.")
DECLINED = _("The model's provider declined this request; try other words.")
_BUSY = _("The model is busy.")
_OUT_OF_CREDIT = _("The model's account is out of credit; an admin needs to top it up.")
_OUT_FOR_TODAY = _("The model's quota for today is used up; an admin needs to raise it.")
TOO_LONG = _("This conversation has grown too long for the model; say `forget`, or start a new thread.")

_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|spend_limit_exceeded|billing_error|credit balance is too low"
)
_OVERFLOW = re.compile("context[_ ](length|size|window)|prompt is too long|input token count")
_PASSING = re.compile(r"overloaded_error|api_error|timeout_error|server_error|rate_limit\w*|429|5\d\d")
_USE_RESPONSES = re.compile(r"v1/responses|responses (api|endpoint)", re.IGNORECASE)


class Failure(ModelUnavailable):
    def __init__(self, sentence: str, *, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(sentence)
        self.passing = passing
        self.overflowed = sentence == TOO_LONG
        self.wait = wait  # seconds, when the server named them


def asks_for_responses_api(response: httpx.Response) -> bool:
    return response.status_code in (400, 404, 422) and bool(_USE_RESPONSES.search(response.text))


def from_status(response: httpx.Response, settings: SettingNames) -> Failure:
    status = response.status_code
    if status == 402 or _NO_CREDIT.search(response.text):
        return Failure(_OUT_OF_CREDIT)
    if status == 429 and "PerDay" in response.text:  # in the name of Gemini's quota
        return Failure(_OUT_FOR_TODAY)
    advice = response.headers.get("x-should-retry")
    passing = advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500))
    return Failure(_sentence(response, settings), passing=passing, wait=retry_after(response.headers, None))


def from_error_object(error: object) -> Failure:
    """An error that came after HTTP 200, in the body or in the middle of a stream."""
    if _NO_CREDIT.search(str(error)):
        return Failure(_OUT_OF_CREDIT)
    if _OVERFLOW.search(str(error)):
        return Failure(TOO_LONG)
    if isinstance(error, dict) and any(_PASSING.fullmatch(str(error.get(key))) for key in ("type", "code")):
        return Failure(NO_ANSWER, passing=True)
    return Failure(NOT_WHOLE)


def _sentence(response: httpx.Response, settings: SettingNames) -> str:
    status = response.status_code
    if status in (401, 403):
        return _("The model refused its key; an admin needs to check {setting}.", setting=settings.key)
    if asks_for_responses_api(response):
        return _(
            "The model needs the Responses API; an admin needs to check {setting}.", setting=settings.api
        )
    if status == 404:
        return _("The model was not found; an admin needs to check {setting}.", setting=settings.address)
    if status in (429, 529):
        return _BUSY
    if status == 413 or _OVERFLOW.search(response.text):
        return TOO_LONG
    if response.is_server_error:
        return NO_ANSWER
    if "content_filter" in response.text:
        return DECLINED
    return _("The model refused the request (HTTP {status}).", status=status)
