"""Placeholders that a model can reason with."""

import json

import pytest

from bot.privacy.detection import DetectionOptions
from bot.privacy.scanner import Scanner
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import Vault
from tests.support.office import AGENT
from tests.support.small_shop import NEW_ADDRESS, PENDING
from tools import Address, Customer, CustomerId, Refusal, View
from tools.values.address_unit import with_unit

HOME = Address(
    address1="771 Larkspur Street", address2="Apt 7", city="Eugene", state="OR", zip="97401", country="USA"
)
ODETTE = Customer(id="c_81", name="Odette Varga", email="ov@example.org", phone="541-555-0142", address=HOME)


class Found(View, frozen=True):
    customer: CustomerId


@pytest.fixture
def vault():
    return Vault()


@pytest.fixture
async def scrubber(detector, vault):
    scanner = Scanner(lambda: detector, DetectionOptions)
    await scanner.start()
    scrubber = Scrubber(scanner, vault)
    scrubber.meet(ODETTE)
    await scrubber.scrub_result("ok", Found(customer=ODETTE.id))
    return scrubber


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("771 larkspur st apt 7 eugene oregon 97401", "[ADDRESS_1]"),
        ("771 Larkspur St., #7, Eugene, OR 97401, United States", "[ADDRESS_1]"),
        ("Apartment 7\n771 Larkspur Street\nEugene, OR 97401", "[ADDRESS_1]"),
        ("771 Larkspur Street, Apt 9, Eugene, OR 97401", "[ADDRESS_2]"),
        ("771 Larkspur Street, Eugene, OR 97401", "[ADDRESS_2]"),
        ("97401", "[POSTCODE_1]"),
        ("LS1 4AP", "[POSTCODE_2]"),
    ],
)
def test_one_address_is_one_placeholder_and_no_other_shares_it(scrubber, vault, typed, name):
    assert Vault.model_validate_json(vault.model_dump_json()).keep("ADDRESS", typed) == name


async def test_what_the_shop_holds_is_caught_though_no_result_showed_it_and_says_whose_it_is(scrubber):
    said = scrubber.scrub_again("odette on 5415550142, ov@example.org, at 771 larkspur st, 97401")
    assert scrubber.glossed(said, links=True) == (
        "[PERSON_2] (part of [PERSON_1]) on [PHONE_1] (of [CUSTOMER_1]), [EMAIL_1] (of [CUSTOMER_1]), "
        "at [ADDRESS_2] (part of [ADDRESS_1]), [POSTCODE_1] (of [CUSTOMER_1])"
    )


@pytest.mark.parametrize(
    "written",
    [
        "[ADDRESS_1]",
        "[ADDRESS_1] (Eugene, OR, USA)",
        "<address_1> (Eugene)",
        "[ADDRESS_1], Eugene, OR",
        "_ADDRESS_1_",
    ],
)
def test_an_argument_is_the_address_with_or_without_its_gloss(scrubber, written):
    assert scrubber.restore_arguments({"address": written}) == {"address": str(HOME)}


async def test_a_reply_loses_its_glosses_keeps_its_own_remarks_and_teaches_no_name(scrubber, vault):
    before = set(vault.entries)
    reply = (
        "_PERSON_1_ (of [CUSTOMER_1]) is at [ADDRESS_1] (Eugene, OR, USA), [ADDRESS_1] (new). Ask Tom Hale."
    )
    assert (
        await scrubber.scrub_reply(reply) == "[PERSON_1] is at [ADDRESS_1], [ADDRESS_1] (new). Ask Tom Hale."
    )
    assert await scrubber.anonymize_arguments({"text": "Ask Tom Hale."}) == {"text": "Ask [name]."}
    assert set(vault.entries) == before


@pytest.mark.parametrize(
    ("before", "unit", "after"),
    [
        ("5 Elm St|Suite 100", "641", "5 Elm St|Suite 641"),
        ("5 Elm St|", "Apt 9", "5 Elm St|Apt 9"),
        ("5 Elm St Apt 7|", "Apt 9", "5 Elm St Apt 9|"),
        ("Flat 2|9 Quay Road", "Flat 3", "Flat 3|9 Quay Road"),
        ("5 Elm St|c/o Acme, Floor 2, Suite 7", "Suite 8", "5 Elm St|c/o Acme, Floor 2, Suite 8"),
        ("Rose Cottage|4 Mill Lane", "Flat 1", "Rose Cottage|Flat 1, 4 Mill Lane"),
        ("Calle Mayor 5|3º B", "4º A", "Calle Mayor 5|4º A"),
    ],
)
def test_line2_changes_only_the_unit(before, unit, after):
    def at(lines):
        return HOME.model_copy(update=dict(zip(("address1", "address2"), lines.split("|"), strict=True)))

    assert with_unit(at(before), unit) == at(after)


def test_line2_is_refused_where_the_old_unit_cannot_be_told():
    with pytest.raises(Refusal, match="which part"):
        with_unit(HOME.model_copy(update={"address2": "Hinterhaus, 2. OG"}), "3. OG")


async def test_the_model_sees_towns_may_name_them_and_changes_a_suite(desk, shop):
    desk.model.will_say("It goes to Madison, WI now, not to Portland.")
    thread = await desk.asks(f"does {PENDING} go to {NEW_ADDRESS}?")
    assert "go to [ADDRESS_1] (Portland, OR, USA)?" in desk.model.last_prompt
    assert '"address":"[ADDRESS_2] (Madison, WI, USA)"' in desk.model.last_prompt
    assert "Madison, WI now" in thread.replies[-1].text

    desk.model.will_propose("change_order_address", order_id=PENDING, line2="Suite 641")
    await thread.says("then only add Suite 641")
    card = json.loads(desk.model.requests[-1]["messages"][-1]["content"])
    assert card["result"]["address"] == "[ADDRESS_3] (Madison, WI, USA)"
    await desk.clicks(AGENT, thread.card)
    address = shop.order(PENDING)["address"]
    assert (address["address1"], address["address2"]) == ("17 Larkspur Lane", "Suite 641")
    assert not any(each in desk.model.seen for each in ("Larkspur", "Juniper", "53703", "97205"))


async def test_a_town_and_postcode_without_a_street_show_their_state(scrubber):
    text = await scrubber.scrub("she lives in Seattle, WA, 98193")
    assert scrubber.glossed(text, links=True) == "she lives in [ADDRESS_2] (WA)"
