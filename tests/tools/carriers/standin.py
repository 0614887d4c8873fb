"""The part of Karrio that labels use. The same tests run against the real one."""

import secrets

from aiohttp import web

KEY = "key_only_for_tests"
RATES = [("priority", 12.5), ("standard", 6.0)]


def karrio_app():
    shipments, routes = {}, web.RouteTableDef()

    @web.middleware
    async def signed_in(request, handler):
        if request.headers.get("Authorization") != f"Token {KEY}":
            raise web.HTTPUnauthorized
        return await handler(request)

    def named(request):
        if request.match_info["id"] not in shipments:
            raise web.HTTPNotFound
        return shipments[request.match_info["id"]]

    @routes.get("/v1/connections")
    async def connections(request):
        return web.json_response({"results": [{"carrier_id": "pigeon_post", "active": True}]})

    @routes.get("/v1/shipments")
    async def listing(request):
        asked = {name: request.query.get(name, "").lower() for name in ("order_id", "reference")}
        found = [
            s for s in shipments.values() if all(part in s[name].lower() for name, part in asked.items())
        ]
        return web.json_response({"results": found[::-1][: int(request.query.get("limit", 20))]})

    @routes.post("/v1/shipments")
    async def create(request):
        body = await request.json()
        if any(len(body[side]["country_code"]) != 2 for side in ("shipper", "recipient")):
            raise web.HTTPBadRequest
        rates = [{"id": f"rat_{secrets.token_hex()}", "service": s, "total_charge": c} for s, c in RATES]
        shipment = body | {"id": f"shp_{secrets.token_hex(16)}", "status": "draft", "rates": rates}
        shipments[shipment["id"]] = shipment
        return web.json_response(shipment, status=201)

    @routes.post("/v1/shipments/{id}/purchase")
    async def purchase(request):
        shipment, chosen = named(request), (await request.json())["selected_rate_id"]
        if shipment["status"] != "draft":
            raise web.HTTPConflict
        (rate,) = [each for each in shipment["rates"] if each["id"] == chosen]
        number = f"{secrets.randbelow(10**12):012}"
        shipment.update(
            status="created", tracking_number=number, carrier_id="pigeon_post", selected_rate=rate
        )
        return web.json_response(shipment)

    @routes.post("/v1/shipments/{id}/cancel")
    async def cancel(request):
        named(request)["status"] = "cancelled"
        return web.json_response(named(request))

    @routes.get("/v1/shipments/{id}")
    async def one(request):
        return web.json_response(named(request))

    @routes.get("/v1/shipments/{id}/label.pdf")
    async def label(request):
        return web.Response(body=b"%PDF-1.4 " + named(request)["tracking_number"].encode())

    app = web.Application(middlewares=[signed_in])
    app.add_routes(routes)
    return app
