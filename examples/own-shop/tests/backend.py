"""An order system in memory. It knows nothing of Countersign."""

from datetime import date, timedelta

from aiohttp import web

KEY = "a-key-for-tests"

FILTERS = {
    "name": lambda row, wanted: wanted.lower() in row["name"].lower(),
    "email": lambda row, wanted: wanted.lower() == row["email"].lower(),
    "sku": lambda row, wanted: any(each["sku"] == wanted for each in row["variants"]),
}


class Backend:
    def __init__(self):
        self.tables = {"products": [], "customers": [], "orders": [], "commands": []}
        self.app = web.Application(middlewares=[signed_in])
        self.app.add_routes([web.get("/{table}", self.list), web.post("/commands", self.run)])

    def find(self, table, **filters):
        def passes(row, name, wanted):
            return FILTERS[name](row, wanted) if name in FILTERS else row.get(name) == wanted

        return [row for row in self.tables[table] if all(passes(row, *each) for each in filters.items())]

    async def list(self, request):
        return web.json_response({"rows": self.find(request.match_info["table"], **request.query)})

    async def run(self, request):
        command = await request.json()
        if earlier := self.find("commands", key=command["key"]):
            return web.json_response(earlier[0])
        (order,) = self.find("orders", number=command["number"])
        if command["do"] == "skip":
            if order.get("next_delivery") != command["delivery"]:
                raise web.HTTPUnprocessableEntity(text="not_next")
            order["next_delivery"] = str(date.fromisoformat(command["delivery"]) + timedelta(weeks=4))
        elif order["cancelled"] or order["tracking"]:
            raise web.HTTPUnprocessableEntity(text="not_open")
        elif command["do"] == "redirect":
            order["address"] = command["address"]
        elif command["refund"] == order["paid"]:
            order.update(cancelled=True, refunded=order["paid"])
        else:
            raise web.HTTPUnprocessableEntity(text="wrong_amount")
        command["id"] = f"CHG-{len(self.tables['commands']) + 1}"
        self.tables["commands"].append(command)
        return web.json_response(command)


@web.middleware
async def signed_in(request, handler):
    if request.headers.get("Authorization") != f"Bearer {KEY}":
        raise web.HTTPUnauthorized
    return await handler(request)
