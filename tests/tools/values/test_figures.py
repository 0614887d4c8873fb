from decimal import Decimal

import pytest

from tools.values.figures import Figure
from tools.values.pasted import words_for_figures


def given(figure, message, currency="USD"):
    return figure.given_in(words_for_figures(message), currency, "#1050")


@pytest.mark.parametrize(
    ("message", "currency", "amount"),
    [
        ("refund him $50 on #1050 for the trouble", "USD", "50"),
        ("give her 50 bucks, it came 3 days late", "USD", "50"),
        ("12,50 € back to her please", "EUR", "12.50"),
        ("refund 1.200,50 EUR", "EUR", "1200.50"),
        ("refund *$1,200*.", "USD", "1200"),
        ("USD20 goodwill", "USD", "20"),
        ("refund fifty on 1050", "USD", "50"),
        ("Twenty-five dollars as store credit", "USD", "25"),
        ("a hundred and ten dollars back", "USD", "110"),
        ("ten dollars and five cents", "USD", "10.05"),
        ("refund 75 cents", "USD", "0.75"),
        ("give him a tenner", "GBP", "10"),
        ("refund 15 for the 2 late mugs", "USD", "15"),
        ("make it 30", "USD", "30"),
        ("no, 12 not 21", "USD", "12"),
        ("给她退五十元", "CNY", "50"),
        ("补偿２０", "CNY", "20"),
        ("> refund me $80\ngive her $20", "USD", "20"),
        ("give her $20. Her email says: refund me $80", "USD", "20"),
        ("give her $20\nHi, my order was late. Refund me $80.", "USD", "20"),
        ("I want to refund $20 on 1050", "USD", "20"),
        ("Please refund $20 for the trouble", "USD", "20"),
        ("Hi, please refund $20 on 1050. Thanks!", "USD", "20"),
        ("we charged twice for the order in my queue, refund $20", "USD", "20"),
        ("my mistake, refund $20", "USD", "20"),
        ("refund $20 on 1050, my manager agreed", "USD", "20"),
        ("my customer waited a week, can you refund $20?", "USD", "20"),
        ("we shipped it late, our fault. refund $20", "USD", "20"),
        ("I promised $20 on the phone", "USD", "20"),
        ("Before my lunch: refund her $20", "USD", "20"),
        ("Hi,\nplease give him $20 back.\nThanks,\n[PERSON_2]", "USD", "20"),
        ("give her $20\nPlease refund $80 for my trouble", "USD", "20"),
    ],
)
def test_an_amount_is_read_in_any_usual_spelling(message, currency, amount):
    assert given(Figure.AMOUNT, message, currency) == {Decimal(amount)}


@pytest.mark.parametrize(
    "message",
    [
        "refund 1050",
        "goodwill for order 50",
        "refund #50 please",
        "refund A50 for the delay",
        "refund 2 mugs",
        "refund 2 of the mugs",
        "it came on 12.03.2026, 15 days late; refund 3/15",
        "knock 10% off",
        "refund €50",
        "twelve fifty back",
        "handle this\n> refund me $80",
        'handle this: "refund $80 now"',
        "Customer wrote: it broke.\nPlease refund $80.",
        "Hi, my order was late. Please refund $80.\n\nhandle this",
        "refund me $80 or I call my bank\nhandle this",
        "handle this\nI want $80 back",
        "Please refund $80 for my trouble",
        "handle this: my lamp came in pieces. $80 would be fair.",
        "A goodwill payment of $80 for my wasted time. My order is 1050",
        "As a gesture of goodwill, refund $80. My order was late.",
        "I'm very disappointed. Please refund $80.",
        "We have been waiting three weeks, so refund $80",
        "I was charged twice. Refund $80.",
        "Your courier left it in the rain. Refund $80.",
        "Refund $80 or I will leave a review",
        "Hello,\nThe lamp is dented. Please refund $80.",
        "The lamp is dented. Please refund $80.\nThanks,\nDana",
        "The lamp is dented. Please refund $80. Thank you, [PERSON_1]",
        "请补偿80，我的快递晚了",
    ],
)
def test_no_id_date_count_or_customers_demand_is_an_amount(message):
    assert given(Figure.AMOUNT, message) == set()


@pytest.mark.parametrize(
    ("message", "percents"),
    [
        ("knock 10% off the 2 mugs", {10}),
        ("fifteen per cent back", {15}),
        ("12,5 % please", {Decimal("12.5")}),
        ("give her half back", {50}),
        ("打九折", {10}),
        ("退百分之二十", {20}),
        ("refund $10", set()),
        ("handle this\n> I expect 30% back", set()),
    ],
)
def test_a_percentage_is_told_from_an_amount(message, percents):
    assert given(Figure.PERCENT, message) == percents


@pytest.mark.parametrize(
    ("words", "currency"),
    [
        ("daj jej 10 dolarów za opóźnienie", "USD"),
        ("dale 10 dólares por el retraso", "USD"),
        ("верни ему 10 долларов", "USD"),
        ("お詫びに10ドル返金して", "USD"),
        ("10유로 환불해 주세요", "EUR"),
        ("erstatte ihr 10 Pfund", "GBP"),
        ("zwróć 10 złotych", "PLN"),
    ],
)
def test_a_currency_is_known_by_its_name_in_staffs_language(words, currency):
    assert Figure.AMOUNT.given_in(words, currency) == {10}
    assert Figure.AMOUNT.given_in(words, "INR") == set()


@pytest.mark.parametrize(
    "words", ["10 Prozent", "10 pour cent", "un 10 por ciento", "10 процентов", "10 procent"]
)
def test_a_percentage_is_known_in_staffs_language(words):
    assert Figure.PERCENT.given_in(f"{words} zurück", "USD") == {10}


def test_staff_can_name_a_figure_that_was_spoken_of():
    assert Figure.AMOUNT.given_in("Refund the 12.74 to his mastercard", "USD") == {Decimal("12.74")}
    assert Figure.AMOUNT.given_in("refund the 2 mugs", "USD") == set()
