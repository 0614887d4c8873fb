"""A stand-in for Zendesk over real HTTP, written from its API reference.

It refuses what Zendesk refuses. What Zendesk would take but the bot must never send goes into `faults`.
"""

import html
import re
import secrets
from base64 import b64encode
from collections import deque
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

from aiohttp import web

from bot.app.web import listening

CLIENT_ID, CLIENT_SECRET = "countersign", "f3a1-client-secret"
BOT_EMAIL, API_TOKEN = "bot@shop.example", "api-token-77"
BOT, STAFF = 1, 2
VIEW = {"id": 77, "title": "Unsolved tickets"}


def error(status, name, **headers):
    return web.json_response({"error": name}, status=status, headers=headers)


class ZendeskStandIn:
    def __init__(self):
        self.url = ""
        self.users = {
            BOT: {"id": BOT, "name": "Countersign", "email": BOT_EMAIL, "role": "admin"},
            STAFF: {"id": STAFF, "name": "Wanjiru Halvorsen", "email": "wh@shop.example", "role": "agent"},
        }
        self.tickets, self.comments, self.articles = {}, {}, {"en-us": [], "de": []}
        self.tokens, self.keys, self.chats = {}, {}, {}
        self.allowed_scopes = {"read", "write"}
        self.requests, self.faults = [], []
        self.down = False
        self.answers = deque()  # given to the next requests, in place of their own
        self.after_write = deque()  # "cut", "cut, then down" or a response
        self.before_write = deque()  # functions to run just ahead of the next writes
        self._ids, self._seconds = count(4400), count()

    @property
    def environment(self):
        return {
            "COUNTERSIGN_HELPDESK": "zendesk",
            "ZENDESK_URL": self.url,
            "ZENDESK_CLIENT_ID": CLIENT_ID,
            "ZENDESK_CLIENT_SECRET": CLIENT_SECRET,
        }

    @property
    def writes(self):
        return [each for each in self.requests if each[0] != "GET" and each[1].startswith("/api/")]

    def customer_writes(
        self, text, subject="Help", name="Ingrid Okafor", email="ingrid.okafor@example.com", tags=()
    ):
        user = next(self._ids)
        self.users[user] = {"id": user, "name": name, "email": email, "role": "end-user"}
        ticket = self._new_ticket({"subject": subject, "tags": list(tags)}, user, text, public=True)
        return str(ticket["id"])

    def customer_follows_up(self, ticket_id, text):
        ticket = self.tickets[int(ticket_id)]
        ticket["status"] = "open"
        self.comment(ticket_id, text, ticket["requester_id"])

    def staff_answer(self, ticket_id, text):
        self.comment(ticket_id, text)

    def chat(self, ticket_id, text, author="user"):
        ticket = self.tickets[int(ticket_id)]
        ticket |= {"via": {"channel": "native_messaging"}, "updated_at": self._now()}
        event = {
            "id": f"E{next(self._ids)}",
            "type": "Messaging::ConversationMessage",
            "created_at": self._now(),
        }
        event |= {"author": {"type": author}, "content": {"type": "text", "text": text}}
        self.chats.setdefault(ticket["id"], []).append(event)

    def replies(self, ticket_id):
        return [c["body"] for c in self.comments[int(ticket_id)] if c["author_id"] == BOT and c["public"]]

    def is_solved(self, ticket_id):
        return self.tickets[int(ticket_id)]["status"] == "solved"

    def comment(self, ticket_id, text, author=STAFF, *, public=True):
        ticket = self.tickets[int(ticket_id)]
        ticket["updated_at"] = now = self._now()
        comment = {"id": next(self._ids), "author_id": author, "body": text, "public": public}
        self.comments[ticket["id"]].append(comment | {"created_at": now})

    def publish(self, title, body, locale="en-us", **more):
        number = next(self._ids)
        article = {"id": number, "title": title, "body": body, "draft": False, "user_segment_id": None}
        article |= {"html_url": f"https://help.shop.example/hc/{locale}/articles/{number}", **more}
        self.articles[locale].append(article)
        return article

    def link(self, ticket_id):
        return f"{self.url}/agent/tickets/{ticket_id}"

    def notes(self, ticket_id):
        return [
            each["body"]
            for each in self.comments[int(ticket_id)]
            if each["author_id"] == BOT and not each["public"]
        ]

    @property
    def opened(self):
        return [each for each in self.tickets.values() if each["requester_id"] == BOT]

    def app(self):
        app = web.Application(middlewares=[self._gate])
        app.router.add_post("/oauth/tokens", self._grant)
        for method, path, handler in [
            ("GET", "users/me", self._me),
            ("GET", "tickets", self._list),
            ("POST", "tickets", self._create),
            ("GET", r"tickets/{id:\d+}", self._show),
            ("PUT", r"tickets/{id:\d+}", self._update),
            ("GET", r"tickets/{id:\d+}/comments", self._comments),
            ("GET", r"tickets/{id:\d+}/conversation_log", self._log),
            ("GET", "views", self._views),
            ("GET", f"views/{VIEW['id']}/tickets", self._in_view),
            ("GET", "search", self._search),
            ("GET", "help_center/locales", self._locales),
            ("GET", "help_center/{locale}/articles", self._articles),
        ]:
            app.router.add_route(method, f"/api/v2/{path}", handler)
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
            return error(404, "InvalidEndpoint")
        if request.method != "GET" and request.content_type != "application/json":
            return error(415, "UnsupportedMediaType")
        if request.path == "/oauth/tokens":
            return await handler(request)
        if refusal := self._refusal(request):
            return refusal
        if "id" in request.match_info and int(request.match_info["id"]) not in self.tickets:
            return error(404, "RecordNotFound")
        if request.method != "GET" and self.before_write:
            self.before_write.popleft()()
        response = await handler(request)
        if request.method == "GET" or not self.after_write:
            return response
        if isinstance(mishap := self.after_write.popleft(), web.Response):
            return mishap
        self.down = mishap == "cut, then down"
        request.transport.abort()
        return response

    def _refusal(self, request):
        given = request.headers.get("Authorization", "")
        if given == "Basic " + b64encode(f"{BOT_EMAIL}/token:{API_TOKEN}".encode()).decode():
            return None
        if given.startswith("Basic") and request.path.endswith("/me"):
            return web.json_response({"user": {"id": None, "name": "Anonymous user", "role": "end-user"}})
        if (scopes := self.tokens.get(given)) is None:
            return error(401, "invalid_token")
        return None if ("read" if request.method == "GET" else "write") in scopes else error(403, "Forbidden")

    async def _grant(self, request):
        grant = await request.json()
        if grant.get("grant_type") != "client_credentials":
            return error(400, "unsupported_grant_type")
        if (grant.get("client_id"), grant.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return error(401, "invalid_client")
        if not (scopes := set(grant.get("scope", "").split())) or scopes - self.allowed_scopes:
            return error(400, "invalid_scope")
        if not 300 < (seconds := grant.get("expires_in", 1800)) < 172_800:
            return error(400, "invalid_request")
        self.tokens[f"Bearer {(token := secrets.token_hex(16))}"] = scopes
        return web.json_response({"access_token": token, "token_type": "bearer", "expires_in": seconds})

    async def _me(self, request):
        return web.json_response({"user": self.users[BOT]})

    async def _log(self, request):
        return web.json_response(self._page(request, "events", self.chats[int(request.match_info["id"])]))

    async def _views(self, request):
        return web.json_response(self._page(request, "views", [VIEW]))

    async def _in_view(self, request):
        unsolved = [t for t in self.tickets.values() if t["status"] not in ("solved", "closed")]
        return web.json_response(self._page(request, "tickets", unsolved))

    async def _list(self, request):
        if request.query.get("sort") == "-updated_at":
            latest = sorted(self.tickets.values(), key=lambda each: each["updated_at"], reverse=True)
            return web.json_response(self._page(request, "tickets", latest))
        wanted = request.query["external_id"]
        return web.json_response(
            {"tickets": [t for t in self.tickets.values() if t["external_id"] == wanted]}
        )

    async def _show(self, request):
        ticket = self.tickets[int(request.match_info["id"])]
        return web.json_response({"ticket": ticket} | self._side_load(request, [ticket["requester_id"]]))

    async def _comments(self, request):
        page = self._page(request, "comments", self.comments[int(request.match_info["id"])])
        return web.json_response(page | self._side_load(request, [c["author_id"] for c in page["comments"]]))

    async def _create(self, request):
        fields, key = (await request.json())["ticket"], request.headers.get("Idempotency-Key")
        if key in self.keys:
            earlier, ticket = self.keys[key]
            if earlier != fields:
                return error(400, "IdempotentRequestError")
            return web.json_response({"ticket": ticket}, status=201, headers={"x-idempotency-lookup": "hit"})
        self._expect(key, "a ticket without an idempotency key")
        self._expect(
            fields.keys() <= {"subject", "comment", "priority", "external_id", "tags"}, f"{[*fields]}"
        )
        if not (text := self._text_of(fields["comment"])):
            return error(422, "RecordInvalid")
        ticket = self._new_ticket(fields, BOT, text, public=False)
        self.keys[key] = (fields, ticket)
        return web.json_response({"ticket": ticket}, status=201, headers={"x-idempotency-lookup": "miss"})

    async def _update(self, request):
        ticket, fields = self.tickets[int(request.match_info["id"])], (await request.json())["ticket"]
        is_reply = "metadata" in fields
        of_a_reply = {"metadata", "tags", "status"} if is_reply else set()
        self._expect(
            fields.keys() - of_a_reply == {"comment", "safe_update", "updated_stamp"},
            f"an update of {[*fields]}",
        )
        if ticket["status"] == "closed":
            return error(422, "RecordInvalid")
        if fields.get("safe_update") and fields["updated_stamp"] != ticket["updated_at"]:
            return error(409, "UpdateConflict")
        self.comment(ticket["id"], self._text_of(fields["comment"], is_reply), BOT, public=is_reply)
        self.comments[ticket["id"]][-1]["metadata"] = {"custom": fields.get("metadata", {})}
        ticket |= {name: fields[name] for name in ("tags", "status") if name in fields}
        return web.json_response({"ticket": ticket})

    async def _search(self, request):
        tag = re.fullmatch(r"type:ticket tags:(\w+) status<solved", request.query["query"])[1]
        found = [
            t for t in self.tickets.values() if tag in t["tags"] and t["status"] not in ("solved", "closed")
        ]
        users = (
            {"users": list(self.users.values())} if request.query.get("include") == "tickets(users)" else {}
        )
        return web.json_response({"results": found[: int(request.query["per_page"])], **users})

    async def _locales(self, request):
        if not self.articles:
            return error(404, "RecordNotFound")
        return web.json_response({"locales": list(self.articles), "default_locale": "en-us"})

    async def _articles(self, request):
        return web.json_response(self._page(request, "articles", self.articles[request.match_info["locale"]]))

    def _page(self, request, name, records):
        start, size = int(request.query.get("page[after]", "c0")[1:]), int(request.query["page[size]"])
        self._expect(size <= 100, "a page of over 100")
        meta = {"has_more": start + size < len(records), "after_cursor": f"c{start + size}"}
        return {name: records[start : start + size], "meta": meta}

    def _side_load(self, request, ids):
        asked = request.query.get("include") == "users"
        return {"users": [self.users[each] for each in set(ids) if each in self.users]} if asked else {}

    def _text_of(self, comment, public=False):
        markup = comment["html_body"]
        self._expect(comment.get("public") is public, "a public note or a private reply")
        self._expect(not re.search(r"\{[{%]", markup), "a placeholder that Zendesk would fill in")
        self._expect(set(re.findall(r"</?(\w+)", markup)) <= {"p", "br"}, "live markup")
        return html.unescape(re.sub(r"</?p>", "", markup).replace("<br>", "\n"))

    def _new_ticket(self, fields, requester, text, *, public):
        ticket = {"id": next(self._ids), "status": "new", "requester_id": requester, "assignee_id": None}
        ticket |= {name: fields.get(name) for name in ("subject", "priority", "external_id")}
        ticket |= {"tags": fields.get("tags", []), "description": text, "created_at": self._now()}
        self.tickets[ticket["id"]], self.comments[ticket["id"]] = ticket, []
        self.comment(ticket["id"], text, requester, public=public)
        return ticket

    def _now(self):
        return f"{datetime.now(UTC) + timedelta(seconds=next(self._seconds)):%Y-%m-%dT%H:%M:%SZ}"

    def _expect(self, holds, fault):
        if not holds:
            self.faults.append(fault)


@asynccontextmanager
async def open_zendesk(monkeypatch):
    """Running, and named in the environment."""
    zendesk = ZendeskStandIn()
    async with listening(zendesk.app(), "127.0.0.1", 0) as port:
        zendesk.url = f"http://127.0.0.1:{port}"
        for name, value in zendesk.environment.items():
            monkeypatch.setenv(name, value)
        yield zendesk
    assert zendesk.faults == []
