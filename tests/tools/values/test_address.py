import pytest

from tools import Address, Refusal
from tools.values.address import labelled_address, parse_address

READ = {
    "101 Highway, New York, NY 10001": "101 Highway||New York|NY|10001|USA",
    "101 highway new york ny 10001": "101 Highway||New York|NY|10001|USA",
    "101 Highway, New York, New York, 10001.": "101 Highway||New York|NY|10001|USA",
    "7 Oak St, Suite 135, Philadelphia, PA, 19122, USA": "7 Oak St|Suite 135|Philadelphia|PA|19122|USA",
    "12 Main St Apt 4\nSt Louis, Missouri 63101-1234\nU.S.A.": "12 Main St|Apt 4|St Louis|MO|63101-1234|USA",
    "12 Main St St Louis MO 63101": "12 Main St||St Louis|MO|63101|USA",
    "12 Main St #4 Dover DE 19901": "12 Main St|#4|Dover|DE|19901|USA",
    "350 5th Ave New York NY 10118": "350 5th Ave||New York|NY|10118|USA",
    "12345 Ranch Rd, Santa Fe, 87501, New Mexico": "12345 Ranch Rd||Santa Fe|NM|87501|USA",
    "9 Peach St, Atlanta, Georgia 30303": "9 Peach St||Atlanta|GA|30303|USA",
    "5 Bay Rd, San Jose 95109, CA": "5 Bay Rd||San Jose|CA|95109|USA",
    "2 Hill Rd, Lebanon, PA 17042": "2 Hill Rd||Lebanon|PA|17042|USA",
    "1600 Penn Ave NW, Washington, D.C. 20500": "1600 Penn Ave NW||Washington|DC|20500|USA",
    "PO Box 12345, Reno, NV 89501": "PO Box 12345||Reno|NV|89501|USA",
    "8 Fir Way, Reno, NV 89501, ring twice": "8 Fir Way|ring twice|Reno|NV|89501|USA",
    "10 mill lane, london sw1a 2aa": "10 Mill Lane||London||SW1A 2AA|United Kingdom",
    "Flat 2, 1 High St, Deal, Kent, CT14 6BG, UK": "Flat 2|1 High St|Deal|Kent|CT14 6BG|United Kingdom",
    "Rose Cottage, Bangor BT20 4AA, Northern Ireland": "Rose Cottage||Bangor||BT20 4AA|United Kingdom",
    "Hauptstraße 5, 10115 Berlin": "Hauptstraße 5||Berlin||10115|Germany",
    "Hauptstr. 5\nD-60311 Frankfurt am Main\nDeutschland": "Hauptstr. 5||Frankfurt am Main||60311|Germany",
    "Ringweg 2, 50667 Köln, DE": "Ringweg 2||Köln||50667|Germany",
    "5, rue de Rivoli, 75001 Paris, France": "5 rue de Rivoli||Paris||75001|France",
    "Damrak 1, 1012 LG Amsterdam": "Damrak 1||Amsterdam||1012 LG|Netherlands",
    "Via Roma 1, 20121 Milano MI, Italy": "Via Roma 1||Milano|MI|20121|Italy",
    "Calle Mayor, 5, 28013 Madrid, Spain": "Calle Mayor, 5||Madrid||28013|Spain",
    "ul. Długa 7, 00-238 Warszawa, Polska": "ul. Długa 7||Warszawa||00-238|Poland",
    "3 Quay St, Galway, H91 X285, Ireland": "3 Quay St||Galway||H91 X285|Ireland",
    "20 King St W, Toronto, ON M5H 1C4": "20 King St W||Toronto|ON|M5H 1C4|Canada",
    "1 George St, Sydney NSW 2000": "1 George St||Sydney|NSW|2000|Australia",
    "广东省深圳市南山区科技路1号 518057": "南山区科技路1号||深圳市|广东省|518057|China",
    "中国北京市朝阳区建国路88号，3单元502室": "朝阳区建国路88号 3单元502室||北京市|北京市||China",
    "杭州市西湖区文三路9号，邮编：310012": "西湖区文三路9号||杭州市|浙江省|310012|China",
    "88 Century Ave, Pudong, Shanghai 200120, China": "88 Century Ave|Pudong|Shanghai||200120|China",
    "Street: 4 Bow St\nCity: Bend\nState: Oregon\nZIP: 97701": "4 Bow St||Bend|OR|97701|USA",
}


@pytest.mark.parametrize(("typed", "fields"), READ.items())
def test_an_address_is_read_into_its_fields(typed, fields):
    assert "|".join(parse_address(typed).model_dump().values()) == fields


@pytest.mark.parametrize("typed", READ)
def test_what_a_card_shows_and_its_form_sends_reads_the_same_again(typed):
    address = parse_address(typed)

    assert parse_address(str(address)) == address
    assert parse_address(labelled_address(address.model_dump())) == address


@pytest.mark.parametrize(
    ("typed", "missing"),
    [
        ("12 Main St", "lacks a city, a state and a valid postcode."),
        ("12 Main St, Reno, NV", "lacks a valid postcode."),
        ("12 Main St, Reno, NV 8950", "a valid postcode."),
        ("12 Main St, Suite 5, NV 89501", "lacks a city."),
        ("101 Highway, New York, 10001", "lacks a state."),
        ("Main St, Reno, NV 89501", "lacks a house number."),
        ("Reno, NV 89501", "a street"),
        ("Ringweg 2, 50667 Köln", "add the country"),
        ("10 Mill Lane, London, UK", "lacks a valid postcode."),
        ("科技路1号", "lacks a city."),
        ("1 Oak St, Reno, NV 89501\n9 Elm St, Bend, OR 97701", "two addresses"),
        ("Street: 4 Bow St\nCity: Bend\nCity: Reno", "the city twice"),
        ("her new place", "a city"),
        (",,,", "a street"),
        ("Street: 4 Bow St\nCity: Bend\nCountry: Narnia", "a country"),
    ],
)
def test_an_incomplete_address_is_refused_naming_what_it_lacks(typed, missing):
    with pytest.raises(Refusal) as refusal:
        parse_address(typed)

    assert missing in refusal.value.reason


def test_a_known_address_keeps_its_own_fields():
    odd = Address(address1="The Old Mill Unit 3", address2="by the weir", city="Tiny", country="Ruritania")

    assert parse_address("the old mill unit 3, by the weir, tiny", [odd]) == odd


def test_the_customers_country_is_assumed_and_keeps_the_shops_spelling():
    home = Address(address1="Am Markt 1", city="Bonn", zip="53111", country="DE")

    assert parse_address("Ringweg 2, 50667 Köln", [home]).country == "DE"
    assert parse_address("101 Highway, New York, NY 10001", [home]).country == "USA"
