"""Asks the demo's model and documents each question about the sample policy, in a thread of its own.

Run it with `python -m benchmarks.policy_questions FILE`, in the format of tests/knowledge/data/questions.txt.
An answer is right if it quotes the labelled words, or quotes nothing where the label is "-".
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.local_desk import open_desk
from bot.local.model import local_model
from bot.ml.embedding import Embedder
from bot.privacy.detection.detector import Detector


def quiet(_sentence):
    pass


async def score(rows, model, folder):
    counts = Counter()
    async with open_desk(model, Detector(quiet), folder) as thread:
        for *_, question, answer in rows:
            outcome = await thread().says(question.replace("[name]", "Ada").replace("[email]", "Ada"))
            quoted = " ".join(
                line for line in outcome.text.splitlines() if line.startswith(">") or "Shop policy" in line
            )
            kind = "unanswerable" if answer == "-" else "answerable"
            is_right = "Shop policy" not in quoted if answer == "-" else answer in quoted
            is_right = is_right and not outcome.cards
            searched = any(call.tool == "search_knowledge" for call in outcome.calls)
            counts.update({kind: 1, f"{kind} right": is_right, "never searched": not searched})
            if not (is_right and searched):
                print(
                    "ok  " if is_right else "MISS",
                    question,
                    "|",
                    answer,
                    "|",
                    repr(outcome.text[:110]),
                    flush=True,
                )
    return counts


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--set", help="only the lines of this set")
    parser.add_argument("--early", action="store_true", help="as while the language model still downloads")
    options = parser.parse_args()
    rows = [line.split("|") for line in options.file.read_text("utf-8").splitlines()]
    rows = [row for row in rows if len(row) == 4 and row[1] == "policy" and options.set in (None, row[0])]
    model = local_model("local", Embedder(quiet), quiet)
    await (model.learn_examples() if options.early else model.start())
    try:
        with tempfile.TemporaryDirectory() as folder:
            counts = await score(rows, model, Path(folder))
    finally:
        await model.close()
    print(f"{counts['answerable right'] + counts['unanswerable right']} of {len(rows)} right: {dict(counts)}")


if __name__ == "__main__":
    asyncio.run(main())
