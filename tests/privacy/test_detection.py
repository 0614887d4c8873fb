"""What is found and what is left. «Guillemets» mark each expected span. The cases are model-labelled."""

import pytest

from bot.privacy.detection import DetectionOptions

PERSONAL = {
    "PERSON": [
        "can you check on «priya raghunathan»'s order",
        "«tomasz» rang again about the kettle",
        "pls refund «mark johnson», he's been waiting ages",
        "«lucas brown» wants the brown one",
        "«JOHN MILLER» says the box was empty",
        "«Siobhán O'Connor-Walsh» and «Ludwig van der Berg» share an account",
        "Dear Ms. «Lindqvist», we are sorry",
        "it was signed by «M. Okoro»",
        "cheers\n«dave»",
        "send it to «Anna» 2 days early",
        "my name is «zorvik qelmat» and I want a refund",
        "refund «Rene\u0301e Du\u0308rrenma\u0308tt» today",
        "«wang fang» wants the invoice",
        "«陈思远»的订单还没发货",
        "帮我查一下«王芳»的快递",
        "请联系«何»女士",
        "收件人«龚翊宸»",
        "«Yara Silva» lives in New York, New York",
        "thanks for waiting «Destiny»!",
        "the «Kowalczyk» refund went out",
        "our «Giulia» will call you",
        "have you been to a «Harvey Leach» concert?",
        "last name is «Nurse»",
        "booked by «wes waiters» for friday",
        "«Carlos Barbosa» paid twice",
        "leave it at «Brannigan»'s next door",
        "order for «Patel», «Okoro» and «Smith» is late",
        "order from «Austin» 10423 is late",
    ],
    "ADDRESS": [
        "new address:\n«77 Birchwood Avenue\nApt 12C\nSalt Lake City, UT 84101\nUSA»\nthanks",
        "change it to «77 birchwood avenue\r\napt 12c\r\nsalt lake city ut 84101» please",
        "change the address on #W2378156 to «123 Elm Street, Suite 641, Austin, TX, 78712, USA».",
        "send to «12 Main St., Portland, ME 04101» asap",
        "#1001, «58 Juniper Avenue, Portland, OR 97205»",
        "<@U012AB3CD> #1001\n«58 Juniper Avenue, Portland, OR 97205»",
        "#1001 «Apt 4, 58 Juniper Avenue, Portland, OR 97205»",
        "«#1204, 55 King St W, Toronto, ON M5K 1A1»",
        "send it to «#1204, 58 Juniper Avenue, Portland, OR 97205»",
        "send to «12 Main St». Then cancel the other one",
        "«12 Oak St, Apt. B, Reno, Nevada 89501, US»",
        "from «12 Oak St, Reno, NV 89501» to «9 Pine Ave, Boise, ID 83702»",
        "moved to «221B Baker Street, London NW1 6XE, United Kingdom», can we update?",
        "«flat 2a, 10 high street, newcastle upon tyne ne1 4lp» is the right one",
        "address is «The Old Rectory, Church Lane, Little Snoring, Norfolk NR21 0AA»",
        "«55 King St W, Toronto, ON M5K 1A1, Canada» is the office",
        "deliver to «8 bis avenue Victor Hugo, 69003 Lyon» tomorrow",
        "use «Berliner Straße 5, 10715 Berlin» instead",
        "to «Calle de Alcalá 45, 3º B, 28014 Madrid» please",
        "«Keizersgracht 123, 1015 CJ Amsterdam»",
        "zip «19122», or postcode «SW1A 1AA»",
        "residing in San Antonio, «78260»",
        "living in Denver, USA, «80273»",
        "you live in «46236»",
        "living in the Big Apple in «10108»",
        "living in New York, New York, «10192»",
        "a parcel from Tulsa «74103», or my zip's «60614»",
        "«12 Heron Bend»",
        "deliver it to «31 Cormorant Ledge» please",
        "«16 Larch Spinney, Kettering» is right",
        "he lives on «Delancey Street»",
        "寄到«浙江省杭州市西湖区文三路259号昌地火炬大厦1号楼5层»，谢谢",
        "新地址是«成都市武侯区人民南路四段11号2栋1单元301»",
    ],
    "EMAIL": [
        "«ANNA.LEE@EXAMPLE.COM», «o'neil@example.ie», «josé@example.es».",
        "<mailto:«a.b@example.com»|«a.b@example.com»>",
        "«w2378156@example.com»",
        "it's «jo.bloggs at example dot com»",
        "邮箱«a_b@example.com»谢谢",
    ],
    "PHONE": [
        "reach her at «415 555 0132» or «(415)555-0133 x12»",
        "«+91 98765 43210» «+61 412 345 678» «+852 9123 4567»",
        "«+44 (0)20 7946 0958» 12 items",
        "her number is «4155550132»",
        "tried «2065550187» twice, goes to voicemail",
        "item is wrong, please phone later: «3035550142»",
        "call her on «4155550148» about 7184044281",
        "«07700900123»",
        "手机«１３９１２３４５６７８»",
    ],
    "CARD": [
        "«4012888888881881 12/27»",
        "«4012 8888 8888 1881 123»",
        "she sent «3714-496353-98431» by email",
        "mistyped card «4012888888881882»",
        "卡号«6200000000000005»",
    ],
    "IBAN": [
        "iban «FR14 2004 1010 0505 0001 3M02 606» thanks",
        "«be68 5390 0754 7034» for the refund",
        "mistyped as «DE75512108001245126198».",
    ],
    "NATIONAL_ID": [
        "«078-05-1120»",
        "ssn «078051120», delete it",
        "«ab 12 34 56 c»",
        "passport: «C01X00T47»",
        "driving licence «MORGA657054SM9IJ»",
        "是«11010519491231002x»吗",
    ],
    "IP": ["from «198.51.100.12»:8080 and «2001:db8::1ff:fe23»."],
    "CUSTOMER": [
        "«mei_kovacs_8020» and «grace_brown_3591»",
        "orders of «cus_01JF8Z3K9QW4T7XB2M5N6P0RVD», or «cus_NffrFeUfNV2Hib»?",
        "«c7234567890123» is «gid://shopify/Customer/7234567890123»",
    ],
}

HARMLESS = [
    "",
    "Return requested",
    "Mastercard ending in 2478",
    "Smart Watch (black, silicone, AMOLED) $382.41",
    "Order #W2378156 was delivered on March 3, 2025 by UPS. It holds a Desk Lamp and Headphones.",
    "w2378156: credit_card_9513926, gift_card_1234567, paypal_7654321",
    "phone case 4155550132 is out of stock, swap it for 1008292230",
    "tracking 449044304137821 and 9405 5112 0621 3334 2712 34",
    "Return R-1042 and ticket T-88 are open; RET-20250114-0042 is closed.",
    "Hi [PERSON_1], your parcel goes to [ADDRESS_1]. Thanks, <@U012AB3CD>",
    "Sorry, the shop is not answering. Trace id 4bf92f3577b34da6a3ce929d0e0e4736",
    "error code order_not_found_404",
    "Color: Brown, Size: XL, Material: Olefin",
    "Mark it as delivered and bill the customer",
    "the name is wrong on the label",
    "cusotmer wnats a refnud for the blendr",
    "the Calvin Klein jeans",
    "do we deliver to Georgia or Chad?",
    "it's 2 days on the road and 3 items on the way",
    "she bought 2 hard drive cases and 2 Pack Trail Socks",
    "coated to 49 µm, 88 in stock",
    "firmware 1.2.3.4 at 12:30:45 on 2025-03-04",
    "这个黄金会员的金额不对，周末再处理",
    "白色的和黄色的都要",
    "I called him and he wants 9612497925 instead of 8124970213",
    "spoke to him, replace 2366567022 with 3234800602",
    "call notes: return 5753502325 and 9851293632",
    "she lives in Boston, order 48213; sales went from 12000 to 15000",
    "need 4 Spice Mill, 12 Garden Lights, and she ordered 15 Pepper Mill",
    "moved to 12 Month Plan",
    "it went to Milton Keynes, then Corpus Christi, Puerto Rico and Hong Kong",
    "we're in St. Louis, not Santa Fe",
    "not the Traeger one, but the Chelsea boots",
    "is it dishwasher safe? and the Stanley tumbler?",
    "Thomas and Sons ordered 40",
    "last name is required",
    "our Santa Monica store, or San Diego",
    "call off the daypack return",
]


def unmarked(marked):
    return marked.replace("«", "").replace("»", "")


def mark(text, spans):
    for start, end, _ in reversed(spans):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


@pytest.fixture
def find(detector):
    def find(text, vocabulary=(), **options):
        return detector.find([text], DetectionOptions(**options), frozenset(vocabulary))[0]

    return find


@pytest.mark.parametrize(("kind", "marked"), [(kind, case) for kind in PERSONAL for case in PERSONAL[kind]])
def test_personal_data_is_found_to_the_character(find, kind, marked):
    spans = find(unmarked(marked))
    assert mark(unmarked(marked), spans) == marked
    assert {span.type for span in spans} == {kind}


@pytest.mark.parametrize("text", HARMLESS)
def test_what_the_work_depends_on_is_left_alone(find, text):
    assert mark(text, find(text)) == text


@pytest.mark.parametrize(
    "marked",
    [
        "Best regards,\n«Oluwaseun Adeyemi»\nHead of Operations\n«14 Canal Wharf, Leeds LS11 5PS»\n"
        "T: «0113 496 0123»",
        "ship to «amanda cole» «65 pine st tacoma wa 98402» «253-555-0101»",
        "send to «12 Main St»\n«Karen Fields»\n«kf@example.com»",
        "«孙浩然»，«13512345678»，«江苏省苏州市工业园区星湖街328号5栋201室»",
    ],
)
def test_neighbouring_values_stay_apart(find, marked):
    assert mark(unmarked(marked), find(unmarked(marked))) == marked


def test_the_shops_names_for_things_survive_in_any_case(find):
    text = "is the nora whitfield in stock? Send Maria Backpack"
    assert mark(text, find(text)).startswith("is the «nora whitfield»")
    assert mark(text, find(text, ["Nora Whitfield", "Backpack"])) == text.replace("Maria", "«Maria»")


def test_a_product_name_does_not_split_a_name_or_an_address(find):
    marked = "«Emma Morgan» wants the Morgan at «5 Orchard Lane, Reno, NV 89501»"
    assert mark(unmarked(marked), find(unmarked(marked), ["Morgan", "Orchard"])) == marked


OPTION_VALUES = ["brown", "rose", "Clicky", "Woody", "Linen", "M", "L", "12", "maple", "Morgan"]


@pytest.mark.parametrize(
    "marked",
    [
        "swap the Clicky for Woody",
        "Keyboard (Clicky, Rose), Perfume (Woody)",
        "does it come in Rose or Brown?",
        "she ordered Woody but got Clicky",
        "Mrs «Brown» wants it in brown",
        "mrs «brown» rang about the Woody",
        "Mr «Linen» wants the Linen",
        "«Noah Brown» wants the brown one",
        "refund «noah brown» please",
        "«Rose Brown» wants a refund",
        "find «rose brown»",
        "«Rose» called about the Clicky",
        "where is «Woody»'s order?",
        "her name is «Rose»",
        "customer «Morgan» is waiting",
        "thanks,\n«Morgan»",
        "refund «Morgan»",
        "signed by «M. Okoro»",
        "send it to «12 Maple St»",
    ],
)
def test_an_option_value_stays_unless_it_names_a_person(find, marked):
    assert mark(unmarked(marked), find(unmarked(marked), OPTION_VALUES)) == marked


def test_an_operator_adds_a_kind(find):
    assert find("member LOY-20441 called", patterns={"loyalty_id": r"LOY-\d+"}) == [(7, 16, "LOYALTY_ID")]


def test_an_operators_pattern_cannot_take_a_placeholder_or_an_order_id(find):
    text = "[PERSON_1] #W2378156 x9"
    assert mark(text, find(text, patterns={"code": r"\S*\d\S*"})) == "[PERSON_1] #W2378156 «x9»"


def test_a_runaway_pattern_fails_and_does_not_pass_the_text(find, monkeypatch):
    monkeypatch.setattr("bot.privacy.detection.recognizers.custom.TIME_LIMIT_SECONDS", 0.01)
    with pytest.raises(TimeoutError):
        find("a" * 200 + "!", patterns={"slow": r"(a|aa)+$"})


def test_an_operator_allows_values(find):
    text = "ask Alexa, or write to Help@Example.com or kf@example.com"
    spans = find(text, allow=["alexa", "help@example.com"])
    assert mark(text, spans) == text.replace("kf@example.com", "«kf@example.com»")
