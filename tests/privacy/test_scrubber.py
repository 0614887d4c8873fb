import asyncio
import json
import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.privacy.detection import DetectionOptions
from bot.privacy.scanner import Scanner
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import UnknownPlaceholder, Vault
from tests.support.data import ROOT
from tools.lookups.views import View
from tools.values.personal import FreeText, PersonName


class Blind:
    """Finds nothing, which leaves only what the conversation has learned."""

    def __init__(self):
        self.batches = []

    def find(self, texts, options, vocabulary):
        self.batches.append((len(texts), threading.current_thread()))
        if "poison" in texts:
            raise ValueError
        return [[] for _ in texts]


async def scanner_of(finder):
    scanner = Scanner(lambda: finder, DetectionOptions)
    scanner.vocabulary = frozenset({"Brown Boots", "brown"})
    await scanner.start()
    return scanner


@pytest.fixture
def vault():
    vault = Vault()
    vault.keep("PERSON", "May Brown")
    vault.keep("PERSON", "José Müller")
    vault.keep("PERSON", "王小明")
    vault.keep("EMAIL", "may.b@example.com")
    vault.keep("PHONE", "+44 7700 900123")
    vault.keep("ADDRESS", "17 Larkspur Lane, Madison, WI 53703, USA")
    vault.keep("CUSTOMER", "may_brown_4821")
    return vault


@pytest.fixture
async def blind(vault):
    return Scrubber(await scanner_of(Blind()), vault)


@pytest.fixture
async def scrubber(detector):
    return Scrubber(await scanner_of(detector), Vault())


@pytest.mark.parametrize(
    ("typed", "scrubbed"),
    [
        ("MAY BROWN rang", "[PERSON_1] rang"),
        ("brown wants the brown one", "[PERSON_4] wants the brown one"),
        ("tell may", "tell [PERSON_4]"),
        ("jose's parcel", "[PERSON_4]'s parcel"),
        ("请问小明的订单", "请问[PERSON_4]的订单"),
        ("给王小明退款", "给[PERSON_3]退款"),
        ("MAY.B@EXAMPLE.COM", "[EMAIL_1]"),
        ("on 07700900123 now", "on [PHONE_1] now"),
        ("17 larkspur lane\nmadison wi 53703 usa", "[ADDRESS_1]"),
        ("still at 17 LARKSPUR LANE?", "still at [ADDRESS_2]?"),
        ("id May_Brown_4821", "id [CUSTOMER_1]"),
        (
            "the brown boots came on May 3, may I refund? maybe",
            "the brown boots came on May 3, may I refund? maybe",
        ),
    ],
)
async def test_a_learned_value_is_caught_however_it_is_typed(blind, typed, scrubbed):
    assert await blind.scrub(typed) == scrubbed


@pytest.mark.parametrize(
    "written",
    [
        "[person_1]",
        "<PERSON_1>",
        "{{Person_1}}",
        "PERSON_1",
        "[PERSON 1]",
        "【PERSON_1】",
        r"\[PERSON\_1\]",
        "[[PERSON_01]]",
    ],
)
async def test_a_placeholder_survives_a_model_but_not_staff(blind, written):
    assert blind.restore(await blind.scrub_reply(f"ask {written}.")) == "ask May Brown."
    assert blind.restore_arguments({"name": [written]}) == {"name": ["May Brown"]}
    assert "May" not in blind.restore(await blind.scrub(f"ask {written}."))


async def test_two_numbers_that_end_alike_keep_their_own_values(scrubber):
    typed = "call 13812345678, no sorry, phone 15812345678"
    assert scrubber.restore(scrubbed := await scrubber.scrub(typed)) == typed
    assert "123" not in scrubbed


async def test_an_id_that_only_looks_like_a_placeholder_stays_itself(blind):
    assert blind.restore(await blind.scrub("look up customer_1")) == "look up customer_1"


async def test_a_placeholder_from_elsewhere_restores_nothing(blind):
    with pytest.raises(UnknownPlaceholder):
        blind.restore("[EMAIL_2]")


PIECES = st.sampled_from(
    ["May Brown", "may.b@example.com", "王小明", " ", " ", ", ", "\n", "#W1", "的", "“", "\\", "*"]
)
LOOKALIKES = st.sampled_from(
    ["[", "]", "<", ">", "PERSON", "person", "EMAIL", "_", "1", "2", " ", "\\", "[PERSON_1]"]
)


def scrubbed_and_restored(text):
    async def run():
        vault = Vault()
        for kind, value in (("PERSON", "May Brown"), ("EMAIL", "may.b@example.com"), ("PERSON", "王小明")):
            vault.keep(kind, value)
        scrubber = Scrubber(await scanner_of(Blind()), Vault.model_validate_json(vault.model_dump_json()))
        scrubbed = await scrubber.scrub(text)
        return scrubbed, scrubber.restore(await scrubber.scrub_reply(scrubbed))

    return asyncio.run(run())


@given(st.lists(PIECES, max_size=20).map(" ".join))
def test_scrubbing_hides_every_known_value_and_restoring_undoes_it(text):
    scrubbed, restored = scrubbed_and_restored(text)
    assert not re.search("May|Brown|example|小明", scrubbed)
    assert restored == text


@given(st.lists(LOOKALIKES, max_size=12).map("".join))
def test_nothing_that_staff_type_restores_a_value(text):
    assert not re.search("May|example|小明", scrubbed_and_restored(text)[1])


async def test_card_and_id_numbers_are_never_kept(scrubber):
    scrubbed = await scrubber.scrub("card 4111 1111 1111 1111, SSN 536-90-4399")
    assert scrubbed == scrubber.restore(scrubbed) == "card (card number removed), SSN (id number removed)"


async def test_an_address_over_three_lines_is_one_placeholder_and_comes_back_whole(scrubber):
    address = "58 Juniper Avenue\nApt 7\nPortland, OR 97205"
    assert (
        await scrubber.scrub(f"send #W1000002 to\n{address}\nthanks")
        == "send #W1000002 to\n[ADDRESS_1]\nthanks"
    )
    assert scrubber.restore_arguments({"address": "[ADDRESS_1]"}) == {"address": address}


async def test_a_result_is_scrubbed_by_its_types_and_its_free_text_by_presidio(scrubber):
    class Result(View, frozen=True):
        note: FreeText | None
        people: tuple[PersonName, ...]
        item: str

    view = Result(
        note="gale says [PERSON_1] is at x@example.org", people=("Gale Storm",), item="Storm Jacket"
    )
    assert json.loads(await scrubber.scrub_result("ok", view))["result"] == {
        "note": "[PERSON_2] says (placeholder removed) is at [EMAIL_1]",
        "people": ["[PERSON_1]"],
        "item": "Storm Jacket",
    }


async def test_waiting_texts_are_scanned_as_one_batch_off_the_event_loop_and_fail_alone():
    scanner = await scanner_of(finder := Blind())
    found = await asyncio.gather(*map(scanner.find, ["a"] * 9 + ["poison"]), return_exceptions=True)
    assert finder.batches[0][0] == 10
    assert threading.current_thread() not in {thread for _, thread in finder.batches}
    assert found[:9] == [[]] * 9
    assert isinstance(found[9], ValueError)


def test_only_the_privacy_package_makes_scrubbed_text():
    makers = {path.parent.name for path in (ROOT / "bot").rglob("*.py") if "Scrubbed(" in path.read_text()}
    assert makers == {"privacy"}
