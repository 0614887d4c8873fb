"""A stand-in for Gorgias over real HTTP, written from its API reference.

It refuses what Gorgias refuses. What Gorgias would take but the bot must never send goes into `faults`.
"""

import re
from base64 import b64encode
from collections import deque
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import count

from aiohttp import web

from bot.app.web import listening

BOT_EMAIL, API_KEY, SHOP_EMAIL = "bot@shop.example", "api-key-31", "help@shop.example"
VIEW = {"id": 77, "name": "Unsolved tickets"}


def error(status, **headers):
    return web.json_response({"error": {"msg": "No."}}, status=status, headers=headers)


def now():
    return datetime.now(UTC).isoformat(timespec="microseconds")


class GorgiasStandIn:
    def __init__(self):
        self.url = ""
        self.tickets, self.requests, self.faults = {}, [], []
        self.down = False
        self.delivery = "sent_datetime"  # or "failed_datetime", or None to leave emails waiting
        self.update_fails = None  # the status with which it answers each update of a ticket
        self.answers = deque()  # given to the next requests, in place of their own
        self.after_write = deque()  # "cut" or "cut, then down"
        self._ids = count(4400)

    @property
    def environment(self):
        return {
            "COUNTERSIGN_HELPDESK": "gorgias",
            "GORGIAS_URL": self.url,
            "GORGIAS_EMAIL": BOT_EMAIL,
            "GORGIAS_API_KEY": API_KEY,
        }

    def customer_writes(
        self, text, subject="Help", name="Ingrid Okafor", email="ingrid.okafor@example.com", tags=()
    ):
        ticket = self._new_ticket({"subject": subject, "customer": {"name": name, "email": email}}, tags)
        self.customer_follows_up(ticket["id"], text)
        return str(ticket["id"])

    def customer_follows_up(self, ticket_id, text, **more):
        ticket = self.tickets[int(ticket_id)]
        ticket["status"], customer = "open", ticket["customer"]
        source = {"from": {"address": customer["email"]}, "to": [{"address": SHOP_EMAIL}]}
        message = {"channel": "email", "from_agent": False, "sender": customer, "source": source}
        self._add(ticket, message | {"body_text": text, "sent_datetime": now(), **more})

    def staff_answer(self, ticket_id, text):
        message = {"channel": "email", "from_agent": True, "sender": {"email": "wh@shop.example"}}
        self._add(self.tickets[int(ticket_id)], message | {"body_text": text, "sent_datetime": now()})

    def send_what_waits(self, ticket_id):
        for message in self._ours(ticket_id):
            message.setdefault("sent_datetime", now())

    def link(self, ticket_id):
        return f"{self.url}/app/ticket/{ticket_id}"

    def replies(self, ticket_id):
        return [m["body_text"] for m in self._ours(ticket_id) if m["public"] and m.get("sent_datetime")]

    def notes(self, ticket_id):
        return [each["body_text"] for each in self._ours(ticket_id) if not each["public"]]

    def is_solved(self, ticket_id):
        return self.tickets[int(ticket_id)]["status"] == "closed"

    def app(self):
        app = web.Application(middlewares=[self._gate])
        for method, path, handler in [
            ("GET", "views", self._views),
            ("GET", "tickets", self._list),
            ("POST", "tickets", self._create),
            ("GET", r"tickets/{id:\d+}", self._show),
            ("PUT", r"tickets/{id:\d+}", self._update),
            ("POST", r"tickets/{id:\d+}/messages", self._post),
            ("POST", r"tickets/{id:\d+}/tags", self._tag),
        ]:
            app.router.add_route(method, f"/api/{path}", handler)
        return app

    @web.middleware
    async def _gate(self, request, handler):
        self.requests.append((request.method, request.path))
        if self.down:
            return web.Response(status=503, text="<html>Maintenance</html>")
        if self.answers:
            return self.answers.popleft()
        if request.match_info.http_exception:
            self.faults.append(f"no such endpoint: {request.method} {request.path}")
            return error(404)
        if (
            request.headers.get("Authorization")
            != "Basic " + b64encode(f"{BOT_EMAIL}:{API_KEY}".encode()).decode()
        ):
            return error(401)
        if "id" in request.match_info and int(request.match_info["id"]) not in self.tickets:
            return error(404)
        if request.method != "GET" and request.content_type != "application/json":
            return error(400)
        response = await handler(request)
        if request.method != "GET" and self.after_write:
            self.down = self.after_write.popleft() == "cut, then down"
            request.transport.abort()
        return response

    async def _views(self, request):
        return self._page(request, [VIEW])

    async def _list(self, request):
        query, found = request.query, list(self.tickets.values())
        if query.keys() - {"external_id", "view_id", "order_by", "limit", "cursor"}:
            return error(400)
        if "external_id" in query:
            found = [each for each in found if each.get("external_id") == query["external_id"]]
        if "view_id" in query:
            found = [
                each for each in found if each["status"] == "open" and query["view_id"] == str(VIEW["id"])
            ]
        field, direction = query.get("order_by", "created_datetime:desc").split(":")
        found.sort(key=lambda each: each[field], reverse=direction == "desc")
        return self._page(request, [{k: v for k, v in each.items() if k != "messages"} for each in found])

    async def _show(self, request):
        return web.json_response(self._named(request))

    async def _create(self, request):
        fields = await request.json()
        if len(messages := fields.pop("messages", [])) != 1:
            return error(400)
        self._expect(messages[0]["channel"] == "internal-note", "a new ticket that writes to someone")
        ticket = self._new_ticket(fields, [tag["name"] for tag in fields["tags"]])
        self._add(ticket, messages[0])
        return web.json_response(ticket, status=201)

    async def _update(self, request):
        ticket, fields = self._named(request), await request.json()
        if self.update_fails:
            return error(self.update_fails)
        self._expect(fields == {"status": "closed"}, f"an update of {[*fields]}")
        ticket |= fields | {"updated_datetime": now(), "closed_datetime": now()}
        return web.json_response(ticket, status=202)

    async def _tag(self, request):
        self._named(request)["tags"] += self._tags((await request.json())["names"])
        return web.Response(status=201)

    async def _post(self, request):
        ticket, message = self._named(request), await request.json()
        if not message.keys() >= {"channel", "via", "from_agent", "sender"}:
            return error(400)
        self._expect("sent_datetime" not in message, "a message that would never be sent")
        self._expect(not re.search(r"\{[{%]", message["body_html"] + message["body_text"]), "a placeholder")
        self._expect(set(re.findall(r"</?(\w+)", message["body_html"])) <= {"p", "br"}, "live markup")
        if message["channel"] != "internal-note":
            if message["source"]["from"]["address"] != SHOP_EMAIL:
                return error(400)
            self._expect(message["source"]["to"] == [{"address": ticket["customer"]["email"]}], "a stranger")
        stored = self._add(ticket, message)
        response = web.json_response(stored, status=201)
        if self.delivery:  # only after the answer, as Gorgias sends later
            stored[self.delivery] = now()
        return response

    def _page(self, request, records):
        start, size = int(request.query.get("cursor", "c0")[1:]), int(request.query.get("limit", 30))
        if size > 100:
            return error(400)
        following = f"c{start + size}" if start + size < len(records) else None
        return web.json_response({"data": records[start : start + size], "meta": {"next_cursor": following}})

    def _named(self, request):
        return self.tickets[int(request.match_info["id"])]

    def _ours(self, ticket_id):
        return [m for m in self.tickets[int(ticket_id)]["messages"] if m["sender"]["email"] == BOT_EMAIL]

    def _tags(self, names):
        return [{"id": next(self._ids), "name": name} for name in names]

    def _new_ticket(self, fields, tags):
        ticket = fields | {"id": next(self._ids), "status": "open", "tags": self._tags(tags), "messages": []}
        self.tickets[ticket["id"]] = ticket | {"created_datetime": now()}
        return self.tickets[ticket["id"]]

    def _add(self, ticket, message):
        message |= {
            "id": next(self._ids),
            "created_datetime": now(),
            "public": message["channel"] != "internal-note",
        }
        ticket["messages"].append(message)
        ticket |= {"updated_datetime": now(), "excerpt": message["body_text"]}
        return message

    def _expect(self, holds, fault):
        if not holds:
            self.faults.append(fault)


@asynccontextmanager
async def open_gorgias(monkeypatch):
    """Running, and named in the environment."""
    gorgias = GorgiasStandIn()
    async with listening(gorgias.app(), "127.0.0.1", 0) as port:
        gorgias.url = f"http://127.0.0.1:{port}"
        for name, value in gorgias.environment.items():
            monkeypatch.setenv(name, value)
        yield gorgias
    assert gorgias.faults == []
