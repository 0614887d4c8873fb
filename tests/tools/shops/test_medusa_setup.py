"""What an operator is told when Medusa cannot be used."""

import httpx
import pytest

from tools import ShopNeedsFix, ShopRefused, ShopUnavailable
from tools.shops.connectors import check_shop, open_shop
from tools.shops.medusa import MedusaSettings, MedusaShop

STORE = {"name": "Outfitters", "supported_currencies": [{"currency_code": "eur", "is_default": True}]}


def medusa(answer, url="https://api.example.com"):
    return MedusaShop(MedusaSettings(url=url, api_key="sk_1"), httpx.MockTransport(answer))


@pytest.mark.parametrize(
    ("saved", "told"),
    [
        ("", "MEDUSA_URL is not set"),
        ("MEDUSA_URL=api.example.com\nMEDUSA_API_KEY=sk_1", "MEDUSA_URL is wrong.*https://"),
        ("MEDUSA_URL=https://api.example.com\nMEDUSA_API_KEY=", "MEDUSA_API_KEY is not set.*Secret API Keys"),
        ("\ufeffMEDUSA_URL=https://api.example.com\r\nMEDUSA_API_KEY='pk_1'\r\n", "publishable key"),
    ],
)
async def test_a_wrong_setting_is_named(tmp_path, saved, told):
    (tmp_path / ".env").write_bytes(saved.encode())
    with pytest.raises(ShopNeedsFix, match=told):
        await open_shop("Medusa", tmp_path, check=False).__aenter__()


async def test_an_unknown_connector_lists_the_known_ones(tmp_path):
    with pytest.raises(ShopNeedsFix, match="builtin, medusa, shopify"):
        await open_shop("meduza", tmp_path).__aenter__()


@pytest.mark.parametrize("page", ["", "/", "/admin", "/app/orders?q=1"])
async def test_the_address_may_be_that_of_an_admin_page(page):
    def answer(request):
        assert str(request.url).startswith("https://api.example.com/medusa/admin/stores?")
        return httpx.Response(200, json={"stores": [STORE], "count": 1})

    assert (
        await medusa(answer, f"https://api.example.com/medusa{page}").check()
        == "The Medusa store Outfitters, in EUR."
    )


@pytest.mark.parametrize(
    ("response", "told"),
    [
        (httpx.Response(401, json={"message": "Unauthorized"}), "MEDUSA_API_KEY.*Secret API Keys"),
        (httpx.Response(403), "denied access"),
        (httpx.Response(200, html="<h1>Storefront</h1>"), "backend's own address"),
        (httpx.Response(200, json={"hello": "world"}), "backend's own address"),
        (httpx.Response(308, headers={"Location": "https://www.example.com"}), "redirects"),
        (httpx.Response(200, json={"stores": [{"name": "New"}], "count": 1}), "default currency"),
        (httpx.Response(502), "did not answer.*502"),
    ],
)
async def test_start_up_names_the_fix(response, told):
    with pytest.raises(ShopNeedsFix, match=told):
        await check_shop(medusa(lambda _: response))


@pytest.mark.parametrize("status", [409, 429, 500])
async def test_trouble_is_never_no_such_order(status):
    with pytest.raises(ShopUnavailable):
        await medusa(lambda _: httpx.Response(status, json={"type": "conflict"})).get_order("#12")


async def test_medusas_own_words_are_not_passed_on():
    said = {"type": "invalid_data", "message": "buyer@example.com is not valid"}
    with pytest.raises(ShopRefused) as refused:
        await medusa(lambda _: httpx.Response(400, json=said)).get_order("#12")
    assert "example.com" not in str(refused.value)


async def test_an_order_is_found_behind_pages_of_near_misses():
    hits = [{"id": f"order_{number}", "display_id": number} for number in range(1, 251)]
    read = []

    def answer(request):
        query = request.url.params
        if "id" in query:
            read.append(query["id"])
            return httpx.Response(200, json={"orders": [], "count": 0})
        start = int(query["offset"])
        return httpx.Response(
            200, json={"orders": hits[start : start + int(query["limit"])], "count": len(hits)}
        )

    await medusa(answer).get_order("#212")
    assert read == ["order_212"]
