import pytest

from tools import find_order_ids, normalize_order_id


@pytest.mark.parametrize(
    "typed",
    [
        "w1234567",
        "*#W1234567*",
        "`#w1234567`",
        "#W1234567.",
        " # W1234567 ",
        "＃Ｗ１２３４５６７。",
        "order W1234567",
    ],
)
def test_an_id_is_taken_as_people_type_it(typed):
    assert normalize_order_id(typed) == "#W1234567"


@pytest.mark.parametrize(
    "typed", ["", "#", "last week", "ok", "v2", "[ORDER_123]", "a123@example.com", "#A123 #A124"]
)
def test_other_text_is_not_an_id(typed):
    assert normalize_order_id(typed) is None


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("查一下#W1234567的物流，还有w7654321呢", ["#W1234567", "#W7654321"]),
        ("check *#w1234567*, then _W1234567_ again.", ["#W1234567"]),
        ("order 1042 and #1043, #EU-2001", ["#1042", "#1043", "#EU-2001"]),
        ("cancel #7, order 12 and order no. 345", ["#7", "#12", "#345"]),
        (
            "where is 1001? Also order EN1002, order 1003-A and #1004US",
            ["#1001", "#EN1002", "#1003-A", "#1004US"],
        ),
        ("return the mug from 1001, and the cap from EN1002", ["#1001", "#EN1002"]),
        ("where's shop-uk-1001? check SO-10023, order#1004", ["#SHOP-UK-1001", "#SO-10023", "#1004"]),
        ("EN1001", ["#EN1001"]),
        ("#BRANDNAME1001 and #UK_1002", ["#BRANDNAME1001", "#UK_1002"]),
        ("orders 1001, 1002 and 1003 are late", ["#1001", "#1002", "#1003"]),
        ("order 12 arrived broken", ["#12"]),
        ("取消订单 1001，订单12到哪了", ["#1001", "#12"]),
        ("#1001 and 2 mugs, #1002 and 1500 more", ["#1001", "#1002"]),
        ("from 2024, from 1200 to 900, from RTX3080 to RTX4090, check RET-1001, refund 1500, 订单3个", []),
        ("our #1 customer wants option #2; cancel 2 of them, order 100 more, order 12.50", []),
        ("<@U0123456> see <#C1234567|help>, w1234567@example.com", []),
        ("12 Oak St, Apt #204, TX75277, item 6469567736, parcel RR123456789GB, order 2 more", []),
    ],
)
def test_ids_are_found_in_a_message(text, ids):
    assert find_order_ids(text) == ids


LONGER_IDS = [
    "2001-2",
    "2001.2",
    "2001/2",
    "2001_2",
    "2001-B",
    "2001/B",
    "2001.US",
    "2001-2-1",
    "2001-EXCHANGE",
]
LONGER_IDS += ["EN2001-2", "SO-2001.2", "EU/2001", "B2B-2001", "24-2001", "2024/2001", "W1234567-2"]


@pytest.mark.parametrize("name", LONGER_IDS)
@pytest.mark.parametrize(
    "text", ["what is in order {}?", "Cancel #{}. She asked", "查一下订单{}的物流", "*#{}*"]
)
def test_an_id_is_never_cut_short_to_another_orders(name, text):
    assert find_order_ids(text.format(name)) == [f"#{name}"]
    assert normalize_order_id(name.lower()) == f"#{name}"


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("cancel 2001-2, where is 2001.3? return the mug from 3001/2", ["#2001-2", "#2001.3", "#3001/2"]),
        ("order 2001\u20112 and #2001\u20133", ["#2001-2", "#2001-3"]),
        ("orders 2001, 2001-2 and 2001.3 are late", ["#2001", "#2001-2", "#2001.3"]),
        ("EU-W1234567 and W7654321.2", ["#EU-W1234567", "#W7654321.2"]),
        ("see #2001.She wrote about #2002.I think", ["#2001", "#2002"]),
        ("#2001/#2002, W1234567/W7654321", ["#2001", "#2002", "#W1234567", "#W7654321"]),
        ("complete RET-W1234567-1 and EXC-W7654321-2-1.", ["#W1234567", "#W7654321-2"]),
        ("check 2026-03-12, check 206-555-0110, cancel 1200.50", []),
    ],
)
def test_where_an_id_ends(text, ids):
    assert find_order_ids(text) == ids
