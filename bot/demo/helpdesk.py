"""The demo's view of the built-in helpdesk: a visitor writes as a customer, and reads the reply."""

import asyncio
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, StringConstraints, ValidationError

from bot.fake_slack.page_guard import guarded
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.model.helpdesk import HelpdeskRefused

TAG = "demo"
SHOWN_TICKETS = 20

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class _Written(BaseModel):
    name: _Words
    email: _Words
    subject: _Words
    text: _Words
    ticket: str | None = None  # for a follow-up


# Of the sample shop, and under the self-approval limit.
_EXAMPLE = _Written(
    name="Marta Okafor",
    email="marta.okafor@example.com",
    subject="Return",
    text="Hello, I would like to return the Field Watch from order #A1004217.",
)


def attach_helpdesk(app: web.Application, helpdesk: BuiltinHelpdesk) -> None:
    written: list[str] = []  # since this start, like the workspace's messages

    async def show(request: web.Request) -> web.Response:
        tickets = [await helpdesk.read_ticket(each) for each in reversed(written[-SHOWN_TICKETS:])]
        shown = [each.model_dump(mode="json") for each in tickets if each]
        return web.json_response({"example": _EXAMPLE.model_dump(), "tickets": shown})

    async def write(request: web.Request) -> web.Response:
        # A form on another site can't send this type without the browser asking first.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType
        try:
            new = _Written.model_validate_json(await request.read())
            if new.ticket:
                await asyncio.to_thread(helpdesk.receive_follow_up, new.ticket, new.text)
            else:
                details = (new.subject, new.text, new.name, new.email, [TAG])
                written.append(await asyncio.to_thread(lambda: helpdesk.receive(*details)))
        except ValidationError:
            return web.json_response({"problem": "Fill in each field, up to 20,000 characters."}, status=400)
        except HelpdeskRefused as refusal:
            return web.json_response({"problem": str(refusal)}, status=409)
        return web.json_response({})

    app.router.add_get("/workspace/page/tickets", guarded(show))
    app.router.add_post("/workspace/page/tickets", guarded(write))
