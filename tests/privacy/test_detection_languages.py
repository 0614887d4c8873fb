"""Other languages, and values in disguise. «Guillemets» mark each span. The cases are model-labelled."""

import json
import runpy

import pytest

from benchmarks.privacy import support_lines
from bot.privacy.detection import DetectionOptions
from tests.privacy.test_detection import mark, unmarked
from tests.support.data import shared_data

CASES = [
    "kunde «lukas braun», «hauptstr. 112, 50667 köln», «0171 3920045»",
    "her card: «4539 - 1488 - 0343 - 6467»",
    "card «4539 1488 0343 6467 exp 09/27 cvv 123»",
    "the security code is «4821» and it expires «03/2028»",
    "the gift card expires 03/2028",
    "DOB «14/03/1987», born on «3 March 1990»; her date of birth is «March 3rd, 1990»",
    "<https://shop.example/unsubscribe?email=«nadia.brook%40example.org»>",
    "https://shop.example/t?name=«Nadia%20Brook»&phone=«%2B15415550142»",
    '{"body":"Hello,\\n«Marisol Trevanion» here\\n«77 Kestrel Lane\\nBoise, ID 83702»\\n«m@example.org»"}',
    '{"name":"«Jos\\u00e9 Mu\\u00f1oz»"}',
    "a lady on «5415550142» wants a call back",
    "«5415550142» called twice about the kettle",
    "parcel for «771 Larkspur Hollow, Eugene» is late",
    "UPS 1Z 999 AA1 01 2345 6784 is late",
    "«J.K.» called again, and «A. B. Okoro» too",
    "ask «JT» about it, thanks «Bex»",
    "she goes by «Kiki»",
    "«Flat 3, Rosewood Court, 12 Mill Lane, Leeds LS1 4AB»",
    "«12 Mill Lane, Leeds LS1 4AB, Flat 3»",
    "send it to «Harbour View Apartments, 9 Quay St, Auckland 1010»",
    "«400 Pine St, Seattle, WA 98101, Building C, 4th floor»",
    "it's «twenty-two Acacia Avenue, Leeds»",
    "one more road trip and two hard drive cases",
    "«Rua Augusta, 1500, apto 32 - Consolação, São Paulo - SP, 01304-001»",
    "ship to «2-21-1 Shibuya, Shibuya-ku, Tokyo 150-0002»",
    "住所は«〒150-0002 東京都渋谷区渋谷2丁目21-1 ヒカリエ1203号室»です。",
    "«山田太郎»です。注文した商品がまだ届いていません。",
    "«ジョン・スミス»さんの注文をキャンセルしてください",
    "担当者様、お世話になっております。在庫確認と返金処理をお願いします。皆さんによろしく",
    "안녕하세요, «김민수»입니다. 주문한 상품이 아직 안 왔어요.",
    "주소는 «서울특별시 강남구 테헤란로 152, 101동 1203호»입니다",
    "배송이 너무 늦어요. "
    "주문을 취소하고 싶습니다. 고객님 정말 죄송합니다. 이번에 정상적으로 처리 이유는 오배송입니다",
    "«陳美玲»想要退貨，收件人«張家豪»",
    "Верните деньги «Ивану Сидорову», телефон «8 916 123-45-67»",
    "Адрес: «г. Москва, ул. Ленина, д. 5, кв. 12», спасибо",
    "Hola, quiero devolver la chaqueta del pedido #1042 porque me queda pequeña",
    "hola soy «maria garcia» y mi pedido no ha llegado",
    "La clienta «Rosa Blanco» quiere la blusa rosa en talla 38",
    "Bitte an «Jürgen Koch», «Lindenstraße 12, 10969 Berlin» schicken. Größe 42 passt nicht.",
    "Guten Tag, meine Bestellung 10423 ist beschädigt angekommen. Bitte senden Sie ein Rücksendeetikett.",
    "Ik wil mijn bestelling graag annuleren want het duurt te lang",
    "il pacco è arrivato rotto, vorrei 2 pezzi nuovi via corriere entro 3 giorni",
    "Hei, tilaukseni ei ole saapunut. Terveisin «Matti Virtanen», «Mannerheimintie 12 A 5, 00100 Helsinki»",
    "Pakken skal til «Kirkeveien 64 A, 0364 Oslo», tlf «912 34 567»",
    'customer wrote: "no he recibido mi paquete todavía", can you check for «tomasz wren»?',
    "cusotmer recieved teh wrogn itme and wnats a refudn",
    "the Patagonia fleece, the Fjällräven bag and a Zojirushi flask; she wants the Osprey or Deuter",
    "New Address: done. Refund Issued. Dear Customer, Kind Regards",
    "Refudn the order plz. Custmer is angy",
    "reply in Dutch please, and in Polish for the other one",
    "cvc: «019»",
    "the label expires 12/26",
    "Boa tarde, meu nome é «João Pedro dos Santos» e meu CPF é «123.456.789-09»",
    "she was born «1987-03-14», order placed 2025-03-14",
    "write to «nadia@\u200bexample.org»",
    "«Mari\xadsol Trevanion» wrote from «m&#64;example.org»",
]


def spans_in(detector, text):
    return detector.find([text], DetectionOptions(), frozenset())[0]


def scores(detector, cases):
    found = [{"spans": [span._asdict() for span in spans_in(detector, case["text"])]} for case in cases]
    return runpy.run_path(str(shared_data("languages/score.py")))["score"](cases, found)


@pytest.mark.parametrize("marked", CASES)
def test_only_what_is_personal_goes(detector, marked):
    assert mark(unmarked(marked), spans_in(detector, unmarked(marked))) == marked


def test_the_figures_on_support_lines_hold(detector):
    report = scores(detector, support_lines())["all"]
    assert report["legible"] >= 90
    assert report["recall"] >= 90


def test_the_figures_on_a_third_of_the_public_lines_hold(detector):
    lines = shared_data("languages/dev.jsonl").read_text(encoding="utf-8").rstrip().split("\n")
    report = scores(detector, [json.loads(line) for line in lines[::3]])
    assert report["english"]["legible"] >= 99
    assert report["other languages"]["legible"] >= 95
    assert report["other languages"]["recall"] >= 92
