"""A model's recorded replies as a regression corpus.

    python -m tests.evidence.recorded FOLDER NAME.jsonl

FOLDER has each Chat Completions request as N.json, and its answer as N.reply: {"text": ...}. Every reply is
taken to be true, so read those that the test lists, and set "true" to false on the ones that are not.
"""

import json
import re
import sys
from datetime import date
from pathlib import Path

from bot.evidence import objection
from bot.memory.records import BotMessage, Call, Facts, Note, StaffMessage, ToolMessage
from bot.models.protocol import FOR_STAFF
from tests.evidence.evidence_scenes import card_outcome

_NOTE = re.compile(r"\((Card outcome|Context, not a request)\) (.*)", re.DOTALL)
_TODAY = re.compile(r"Today is (\d{4}-\d\d-\d\d)")


def cases_in(folder):
    for path in sorted(folder.glob("*.reply"), key=lambda each: int(each.stem)):
        reply, request = json.loads(path.read_text()), json.loads(path.with_suffix(".json").read_text())
        if reply.get("text") and not reply.get("calls"):
            yield {
                "origin": "model-written",
                "true": True,
                "reply": reply["text"],
                "messages": request["messages"][1:],  # the instructions are the same in all
            }


def objection_to(case):
    """The check's verdict, from what the model was shown. It has no fresh read of the shop."""
    seen, system, names, cards = [], [], {}, {}
    for message in case["messages"]:
        text = message.get("content") or ""
        text = text if isinstance(text, str) else " ".join(part.get("text", "") for part in text)
        if message["role"] == "assistant":
            calls = [Call(id=each["id"], **each["function"]) for each in message.get("tool_calls") or ()]
            names |= {call.id: call.name for call in calls}
            seen.append(BotMessage(text=text, calls=calls))
        elif message["role"] == "tool":
            call_id, body = message["tool_call_id"], json.loads(text)
            seen.append(ToolMessage(call_id=call_id, name=names[call_id], text=text))
            if body.get("status") == "pending":
                cards[body["card"]] = (names[call_id], body["result"].get("order_id"))
        elif message["role"] == "system" or _TODAY.search(text[:80]):
            system.append(text)
        elif note := _NOTE.match(text):
            seen.append(_note(note[2], note[1] == "Card outcome", cards))
        else:
            seen.append(StaffMessage(text=text))
    told = "\n".join(system)
    today = _TODAY.search(told)
    return objection(
        case["reply"].removeprefix(FOR_STAFF),
        seen,
        Facts(),
        card_waits=False,
        briefing=told,
        today=date.fromisoformat(today[1]) if today else None,
    )


def _note(text, executed, cards):
    """A request holds an outcome's words alone, so its facts are taken from the card that it names."""
    title = next((each for each in cards if f'"{each}"' in text), None)
    card = title and card_outcome(*cards[title], "done" if executed else "rejected", title=title)
    return Note(text=text, executed=executed, card=card)


if __name__ == "__main__":
    lines = [json.dumps(case, ensure_ascii=False) + "\n" for case in cases_in(Path(sys.argv[1]))]
    Path(sys.argv[2]).write_text("".join(lines), encoding="utf-8")
    print(f"{len(lines)} replies")
