"""What holds for every text, and the figures that the detector has reached."""

import json
import runpy
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.privacy import english_lines
from bot.privacy.detection import DetectionOptions
from bot.privacy.detection.ner import NameModel
from tests.support.data import shared_data

OPTIONS, NO_TERMS = DetectionOptions(), frozenset()
FRAGMENTS = [
    *["Mr. ", "name is ", "anna", "Berg", "J.", "van", "'s", "12", "Elm Road", "Apt 4", "NV 89501", "rue"],
    *["+44", "020 7946", "4012888888881881", "DE75", "a@example.com", "[PERSON_1]", "王", "芳", "路1号"],
    *[" ", " ", ", ", ".", "\n", "-", "İ", "ß", "\u0301", "\ud83d", "😬", "\ufffc", "٣", "²"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)


@given(st.lists(texts, min_size=1, max_size=6))
def test_spans_are_in_order_apart_and_the_same_in_any_batch(detector, batch):
    for text, spans in zip(batch, detector.find(batch, OPTIONS, NO_TERMS), strict=True):
        assert all(0 <= span.start < span.end <= len(text) for span in spans)
        assert all(left.end <= right.start for left, right in pairwise(spans))
        assert not any("[PERSON_1]" in text[span.start : span.end] for span in spans)
        assert detector.find([text], OPTIONS, NO_TERMS) == [spans]


@pytest.fixture
def words_read(monkeypatch):
    counts, read = [], NameModel.read

    def counting(model, words):
        counts.append(len(words))
        return read(model, words)

    monkeypatch.setattr(NameModel, "read", counting)
    return counts


def test_the_longest_message_is_read_to_its_end_and_about_once(detector, words_read):
    sentence = "the parcel for tomasz wrenski is late , "
    text = sentence * (12_000 // len(sentence))
    [spans] = detector.find([text], OPTIONS, NO_TERMS)
    assert [text[span.start : span.end] for span in spans] == ["tomasz wrenski"] * text.count("tomasz")
    assert sum(words_read) < 1.3 * len(text.split())


def test_the_model_is_not_asked_when_no_word_could_be_a_name(detector, words_read):
    assert detector.find(["cancel #W2378156 and refund the kettle"], OPTIONS, NO_TERMS) == [[]]
    assert words_read == []


def test_the_figures_on_the_labelled_set_hold(detector):
    score = runpy.run_path(str(shared_data("pii/score.py")))["score"]
    with shared_data("pii/dev.jsonl").open(encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    found = detector.find([case["text"] for case in cases], OPTIONS, NO_TERMS)
    report = score(cases, [{"spans": [span._asdict() for span in spans]} for spans in found])

    assert report["overall"]["recall"] >= 0.98
    assert report["overall"]["precision"] >= 0.955
    assert report["overall"]["kept"] >= 0.995
    for kind in ("EMAIL", "CARD", "IBAN", "NATIONAL_ID"):
        assert report["by_type"][kind]["recall"] >= 0.99


def test_the_figures_on_english_support_lines_hold(detector):
    score, cases = runpy.run_path(str(shared_data("pii/score.py")))["score"], english_lines()
    found = detector.find([case["text"] for case in cases], OPTIONS, NO_TERMS)
    report = score(cases, [{"spans": [span._asdict() for span in spans]} for spans in found])["overall"]

    assert report["recall"] >= 0.91
    assert report["precision"] >= 0.92
    assert report["kept"] == 1


@pytest.mark.long
def test_every_sample_customer_is_found_whole_in_lower_case(detector):
    customers = json.loads(shared_data("tau2-retail/db.json").read_text(encoding="utf-8"))["users"]
    for customer_id, customer in customers.items():
        name = "{first_name} {last_name}".format(**customer["name"]).lower()
        address = "{address1}, {address2}, {city}, {state} {zip}".format(**customer["address"]).lower()
        text = f"move the order for {name} ({customer_id}) to {address} please"
        [spans] = detector.find([text], OPTIONS, NO_TERMS)
        assert [text[span.start : span.end] for span in spans] == [name, customer_id, address]
