"""From a message, through the detector's one span, to the shop's fields. The cases are model-labelled."""

import pytest

from bot.privacy.detection import DetectionOptions
from tools import Refusal
from tools.values.address import parse_address


def juniper(second_line=""):
    return f"58 Juniper Avenue|{second_line}|Portland|OR|97205|USA"


FORMS = {
    "\n> 58 Juniper Avenue\n> Apt 7\n> Portland, OR 97205\n": juniper("Apt 7"),
    "\n> > 58 Juniper Avenue\n> >\n> > Portland, OR 97205\n": juniper(),
    "\n&gt; 58 Juniper Avenue\n&gt; Portland, OR 97205\n": juniper(),
    "\n• 58 Juniper Avenue\n• Apt 7\n• Portland, OR 97205\n": juniper("Apt 7"),
    "\n- 58 Juniper Avenue\n- Portland, OR 97205\n": juniper(),
    "*58 Juniper Avenue*, Portland, OR 97205": juniper(),
    "_58 Juniper Avenue_, *Apt 7*, `Portland, OR 97205`": juniper("Apt 7"),
    "58 Juniper Avenue, c/o Acme Corp, Portland, OR 97205": juniper("c/o Acme Corp"),
    "c/o Acme Corp, 58 Juniper Avenue, Portland, OR 97205": juniper("c/o Acme Corp"),
    "\n58 Juniper Avenue\nAttn: Dana Reyes\nPortland, OR 97205\n": juniper("Attn: Dana Reyes"),
    "58 Juniper Avenue, Portland, OR 97205, c/o Acme Corp,": juniper("c/o Acme Corp"),
    "58 Juniper Avenue (rear entrance), Portland OR 97205": juniper("rear entrance"),
    "58 Juniper Avenue (use the blue gate) Portland OR 97205": juniper("use the blue gate"),
    "58 Juniper Avenue rear entrance Portland OR 97205": juniper("rear entrance"),
    "58 Juniper Avenue, Portland, OR 97205, Apt 7": juniper("Apt 7"),
    "58 Juniper Avenue, Portland, OR 97205 (Apt 7)": juniper("Apt 7"),
    "58 Juniper Avenue, Portland, OR 97205, USA, Suite 210": juniper("Suite 210"),
    "Apt 7, 58 Juniper Avenue, Portland, OR 97205": juniper("Apt 7"),
    "58 Juniper Avenue Apt 7 Portland OR 97205": juniper("Apt 7"),
    "58 Juniper Avenue 3rd Floor Portland OR 97205": juniper("3rd Floor"),
    "58 Juniper Avenue, Building C, 3rd Floor, Portland, OR 97205": juniper("Building C, 3rd Floor"),
    "58 Juniper Avenue | Portland | OR 97205": juniper(),
    "58 Juniper Avenue - Apt 7 - Portland, Oregon 97205": juniper("Apt 7"),
    "Street: 58 Juniper Avenue\nCity: Portland\nState: OR\nZip: 97205": juniper(),
    "Street: 58 Juniper Avenue, Apt: 7, City: Portland, State: OR, Zip: 97205": juniper("Apt 7"),
    "\n> *Address:* 58 Juniper Avenue\n> *City:* Portland\n> *Zip code:* 97205\n> *State:* OR\n": juniper(),
    "58 Juniper Avenue\nCity: Portland\nState: Oregon\nZIP: 97205\nCountry: United States": juniper(),
    "58 Juniper Avenue, Portland, OR, zip: 97205": juniper(),
    "58 Juniper Avenue, leave at the gate, Portland, OR 97205": juniper("leave at the gate"),
    "58 Juniper Avenue, Apt 7-B, Portland, OR 97205": juniper("Apt 7-B"),
    "58 Juniper Avenue, Apt: 7, Portland, OR 97205": juniper("Apt 7"),
    "\n1. 58 Juniper Avenue\n2. Portland, OR 97205\n": juniper(),
    "Street: 58 Juniper Avenue / City: Portland / State: OR / Zip: 97205": juniper(),
    "Flat 3, Maple Court, 9 Quay Road, Leeds LS1 4AP": (
        "Flat 3|Maple Court, 9 Quay Road|Leeds||LS1 4AP|United Kingdom"
    ),
    "The Old Forge, Church Lane, Holt, NR25 6AA": "The Old Forge|Church Lane|Holt||NR25 6AA|United Kingdom",
    "12 Main St, Dublin 8, D08 X285, Ireland": "12 Main St||Dublin 8||D08 X285|Ireland",
    "Am Markt 1, 53111 Bonn, Germany": "Am Markt 1||Bonn||53111|Germany",
    "15 Keji Road, Shenzhen, Guangdong 518057, China": "15 Keji Road||Shenzhen|Guangdong|518057|China",
    "12 1/2 Main St, Salem, OR 97301": "12 1/2 Main St||Salem|OR|97301|USA",
    "9 Bay Rd Fl 2 Miami FL 33101": "9 Bay Rd|Fl 2|Miami|FL|33101|USA",
    "4 Elm Row Salem OR 97301": "4 Elm Row||Salem|OR|97301|USA",
    "PO Box 12, Salem, OR 97301-1234": "PO Box 12||Salem|OR|97301-1234|USA",
    "410 W 42nd St #9C, New York, NY 10036": "410 W 42nd St|#9C|New York|NY|10036|USA",
    "77 Lake Rd, Lot 14, Fort Wayne, IN 46802": "77 Lake Rd|Lot 14|Fort Wayne|IN|46802|USA",
    "20 King St W Toronto ON M5H 1C4": "20 King St W||Toronto|ON|M5H 1C4|Canada",
    "4/12 George St, Sydney NSW 2000": "4/12 George St||Sydney|NSW|2000|Australia",
    "Rose Cottage, 4 Mill Lane, Oxford OX1 2AB": "Rose Cottage|4 Mill Lane|Oxford||OX1 2AB|United Kingdom",
    "\n> Flat 2\n> 9 Quay Road\n> Deal\n> Kent\n> CT14 6BG\n": (
        "Flat 2|9 Quay Road|Deal|Kent|CT14 6BG|United Kingdom"
    ),
    "9 Quay Road, Leeds LS1 4AP, Flat 3": "9 Quay Road|Flat 3|Leeds||LS1 4AP|United Kingdom",
    "Address line 1: 9 Quay Road\nTown: Leeds\nPostcode: LS1 4AP": (
        "9 Quay Road||Leeds||LS1 4AP|United Kingdom"
    ),
    "Via Roma 1, Scala B, 20121 Milano MI": "Via Roma 1|Scala B|Milano|MI|20121|Italy",
    "Via Dante 8, 22100 Como (CO)": "Via Dante 8||Como|CO|22100|Italy",
    "Lindenweg 4, Hinterhaus, 10115 Berlin": "Lindenweg 4|Hinterhaus|Berlin||10115|Germany",
    "\n> Lindenweg 4\n> c/o Vogt\n> 50667 Köln\n> Germany\n": "Lindenweg 4|c/o Vogt|Köln||50667|Germany",
    "Straße: Lindenweg 4\nPLZ: 50667\nOrt: Köln\nLand: Deutschland": "Lindenweg 4||Köln||50667|Germany",
    "8 rue des Lilas, 3ème étage, 69003 Lyon, France": "8 rue des Lilas|3ème étage|Lyon||69003|France",
    "Calle Mayor 5, 3º B, 28013 Madrid": "Calle Mayor 5|3º B|Madrid||28013|Spain",
    "*Keizersgracht 123*, 1015 CJ Amsterdam": "Keizersgracht 123||Amsterdam||1015 CJ|Netherlands",
    "ul. Długa 7/12, 00-238 Warszawa, Poland": "ul. Długa 7/12||Warszawa||00-238|Poland",
    "Storgatan 3, 114 55 Stockholm, Sweden": "Storgatan 3||Stockholm||114 55|Sweden",
}
CHINESE_FORMS = {
    "广东省深圳市南山区科技园南路15号 阳光小区 3栋 502": (
        "南山区科技园南路15号 阳光小区 3栋 502||深圳市|广东省|"
    ),
    "浙江省 杭州市 西湖区 文三路 138号 2单元 301室": "西湖区 文三路 138号 2单元 301室||杭州市|浙江省|",
    "江苏省，南京市，鼓楼区，中山路18号，金陵大厦，1203": "鼓楼区 中山路18号 金陵大厦 1203||南京市|江苏省|",
    "北京市朝阳区建国路88号SOHO现代城A座1201，邮编100022": (
        "朝阳区建国路88号SOHO现代城A座1201||北京市|北京市|100022"
    ),
    "上海 浦东新区 世纪大道100号（东门）3栋502室": "浦东新区 世纪大道100号(东门)3栋502室||上海市|上海市|",
    "\n> 四川省成都市武侯区\n> 科华路9号\n> 锦绣苑 2栋 3-401\n": (
        "武侯区 科华路9号 锦绣苑 2栋 3-401||成都市|四川省|"
    ),
    "重庆市渝北区金开大道56号，两江天地，1单元8-2": "渝北区金开大道56号 两江天地 1单元8-2||重庆市|重庆市|",
    "所在地区：湖北省武汉市洪山区\n详细地址：珞喻路５２号６栋": "洪山区 珞喻路52号6栋||武汉市|湖北省|",
}


@pytest.fixture
def found(detector):
    def found(text):
        [spans] = detector.find([text], DetectionOptions(), frozenset())
        return [(span.type, text[span.start : span.end]) for span in spans]

    return found


def fields_of(found, text):
    spans = found(text)
    assert [kind for kind, _ in spans] == ["ADDRESS"], spans
    return "|".join(parse_address(spans[0][1]).model_dump().values())


@pytest.mark.parametrize("case", [str, str.lower])
@pytest.mark.parametrize(("typed", "fields"), FORMS.items())
def test_an_address_is_one_span_and_fills_the_right_fields(found, case, typed, fields):
    assert case(fields_of(found, case(f"send #W1000002 to {typed} thanks"))) == case(fields)


@pytest.mark.parametrize("message", ["地址改成 {}", "寄到{}，谢谢"])
@pytest.mark.parametrize(("typed", "fields"), CHINESE_FORMS.items())
def test_so_is_a_chinese_one(found, message, typed, fields):
    assert fields_of(found, message.format(typed)) == f"{fields}|China"


@pytest.mark.parametrize(
    "addresses",
    [
        ["17 Larkspur Lane, Madison, WI 53703", "58 Juniper Avenue, Portland, OR 97205"],
        ["17 Larkspur Lane, Madison, WI 53703", "Flat 2, 9 Quay Road, Leeds LS1 4AP"],
        ["Street: 4 Bow St\nCity: Bend\nZip: 97701", "Street: 9 Elm St\nCity: Reno\nZip: 89501"],
    ],
)
def test_two_addresses_on_neighbouring_lines_stay_two(found, addresses):
    assert [text for _, text in found("\n".join(addresses))] == addresses


@pytest.mark.parametrize(
    ("address", "rest"),
    [
        ("58 Juniper Avenue, Portland, OR 97205", ", #1042 is the order"),
        ("58 Juniper Avenue, Portland, OR 97205", " (she moved last week)"),
        ("58 Juniper Avenue", " (she moved last week) and cancel the lamp"),
        ("58 Juniper Avenue", ", leave it with the porter, Friday at the latest"),
        ("深圳市南山区科技路15号", "，2件都要"),
        ("深圳市南山区科技路15号", "，客服中心已确认"),
    ],
)
def test_what_follows_an_address_stays_out_of_it(found, address, rest):
    assert found(f"to {address}{rest}") == [("ADDRESS", address)]


@pytest.mark.parametrize(
    ("typed", "doubt"),
    [
        ("58 Juniper Avenue, Portland, ME 97205", "postcode is not one of that state's"),
        ("Street: 58 Juniper Avenue\nCity: Portland\nState: ME\nZip: 97205", "that state's"),
        ("Via Roma 1, Scala B, 48121 Milano MI", "need to know the country"),
        ("58 Juniper Avenue, Apt 7, Portland, OR 97205, Apt 9", "two apartments"),
        ("12 Main St West Hartford CT 06107", "street or to the city"),
    ],
)
def test_a_doubt_is_named_and_not_guessed_away(found, typed, doubt):
    with pytest.raises(Refusal) as refusal:
        fields_of(found, f"send it to {typed}")

    assert doubt in refusal.value.reason
