"""Recorded replies: each .jsonl in evidence_corpus, and in the folder that RECORDED_REPLIES names."""

import json
import os
from pathlib import Path

import pytest

from tests.evidence.evidence_scenes import CORPORA
from tests.evidence.recorded import cases_in, objection_to
from tests.support.small_shop import PENDING

FOLDERS = [CORPORA, *map(Path, filter(None, [os.environ.get("RECORDED_REPLIES")]))]


@pytest.mark.parametrize("path", [path for each in FOLDERS for path in each.glob("*.jsonl")], ids=str)
def test_at_most_one_true_reply_in_fifty_is_sent_back(path):
    true = [case for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()) if case["true"]]
    stopped = [why for case in true if (why := objection_to(case))]
    print(f"{path.name}: {len(stopped)} of {len(true)} sent back", *stopped, sep="\n")
    assert len(stopped) <= len(true) // 50


async def test_a_recorded_request_is_judged_as_its_turn_was(desk, tmp_path):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")
    await desk.clicks("U0AGENT", thread.card)
    desk.model.will_say("Yes.")
    await thread.says("@Countersign all good?")
    for number, text in enumerate(["It has been cancelled, for $60.00.", "That was $61.17."], 1):
        (tmp_path / f"{number}.json").write_text(json.dumps(desk.model.requests[-1]))
        (tmp_path / f"{number}.reply").write_text(json.dumps({"text": text}))

    true, false = map(objection_to, cases_in(tmp_path))

    assert true is None
    assert "$61.17" in false
