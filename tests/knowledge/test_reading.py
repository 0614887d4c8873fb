"""Documents as shops really have them: old encodings, columns, and pages on the web."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.knowledge.formats import read_data
from bot.runtime.errors import SetupError
from tests.knowledge import files


def texts(data, suffix):
    return [block.text for block in read_data(data, suffix).blocks]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Zboží můžete vrátit do třiceti dnů. Poštovné stojí 99 Kč a peníze vracíme na účet."),
        ("cp1250", "Towar można zwrócić w ciągu trzydziestu dni. Przesyłka kosztuje 15 zł."),
        ("cp949", "상품은 배송 후 30일 이내에 반품할 수 있습니다. 배송비는 고객이 부담합니다."),
        ("cp932", "商品は到着後30日以内に返品できます。送料はお客様のご負担となります。"),
        ("cp1251", "Товар можно вернуть в течение тридцати дней. Доставку оплачивает покупатель."),
    ],
)
def test_text_is_read_in_the_encoding_of_its_country(encoding, text):
    assert texts(text.encode(encoding), ".txt") == [text]


@pytest.mark.parametrize("row_by_row", [False, True])
def test_columns_are_read_one_after_the_other(row_by_row):
    left = ["Items can be returned within thirty", "days of their delivery, for a refund."]
    right = ["The warranty covers any faults in", "materials for as long as two years."]
    title = "What our shop promises to each of its customers"
    placed = [
        (x, 700 - 14 * row, text) for x, side in ((60, left), (320, right)) for row, text in enumerate(side)
    ]

    def draw(canvas):
        for x, y, text in sorted(placed, key=lambda each: -each[1]) if row_by_row else placed:
            canvas.drawString(x, y, text)
        canvas.setFontSize(20)
        canvas.drawString(60, 750, title)

    assert texts(files.drawn_pdf(draw), ".pdf") == [title, " ".join(left), " ".join(right)]


def test_a_price_list_without_rules_is_not_taken_for_columns():
    def draw(canvas):
        for y, service, price in (
            (700, "Standard delivery in the country", "$5"),
            (670, "Express delivery", "$14"),
        ):
            canvas.drawString(60, y, service)
            canvas.drawString(320, y, price)

    assert texts(files.drawn_pdf(draw), ".pdf") == [
        "Standard delivery in the country $5",
        "Express delivery $14",
    ]


def test_hundreds_of_unclosed_tags_are_read():
    assert texts(b"<p>" + b"<font>a " * 600 + b"end", ".html")[0].endswith("a end")


async def test_a_page_is_added_from_its_address_and_cited(keyword_base):
    async def site(request):
        if request.path == "/returns":
            return web.Response(text="<nav>Cart</nav><p>Grinders are final.</p>", content_type="text/html")
        moves = {"/old": "/returns", "/away": f"http://localhost:{request.url.port}/returns"}
        raise web.HTTPFound(moves[request.path]) if request.path in moves else web.HTTPNotFound()

    (app := web.Application()).router.add_get("/{page}", site)
    async with TestServer(app) as server:
        address = str(server.make_url("/old"))
        assert not (await keyword_base.add_page(address)).replaced
        assert (await keyword_base.add_page(address)).replaced
        for page, cause in (("/gone", "answered 404"), ("/away", "another site")):
            with pytest.raises(SetupError, match=cause):
                await keyword_base.add_page(str(server.make_url(page)))

    [passage] = await keyword_base.search("grinders", 3)
    assert (passage.text, passage.link) == ("Grinders are final.", address)
