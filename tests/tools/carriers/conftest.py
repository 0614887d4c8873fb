import secrets
from contextlib import AsyncExitStack

import httpx
import pytest

from bot.app.web import listening
from tests.support.office import free_port
from tests.tools.carriers import server, standin


@pytest.fixture(scope="session")
def real_karrio():
    with server.running_karrio() as found:
        yield found


@pytest.fixture(
    params=["stand-in", pytest.param("real", marks=[pytest.mark.karrio, pytest.mark.timeout(1800)])]
)
def kept_karrio(request):
    return request.getfixturevalue("real_karrio") if request.param == "real" else None


@pytest.fixture
async def karrio_api(kept_karrio, monkeypatch):
    """Sets the KARRIO_* settings, and gives a client by which a test looks for itself."""
    async with AsyncExitStack() as stack:
        if kept_karrio:
            url, key = kept_karrio
        else:
            port = await stack.enter_async_context(listening(standin.karrio_app(), "127.0.0.1", 0))
            url, key = f"http://127.0.0.1:{port}", standin.KEY
        settings = {
            "URL": url,
            "API_KEY": key,
            "LINK_URL": f"http://127.0.0.1:{free_port()}",
            "RETURN_NAME": "Returns desk",
            "RETURN_ADDRESS": "58 Juniper Avenue, Portland, OR 97205, US",
        }
        for name, value in settings.items():
            monkeypatch.setenv(f"KARRIO_{name}", value)
        client = httpx.AsyncClient(base_url=url, headers={"Authorization": f"Token {key}"}, timeout=60)
        yield await stack.enter_async_context(client)


@pytest.fixture
def order_id():
    """The real Karrio is shared by all tests."""
    return f"#B{secrets.randbelow(10**7):07}"


@pytest.fixture
def shipments(karrio_api, order_id):
    async def of_the_order():
        return (await karrio_api.get("/v1/shipments", params={"order_id": order_id})).json()["results"]

    return of_the_order
