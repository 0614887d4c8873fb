"""How often search finds the right passage, and how often it keeps quiet when there is none.

Run it with `python -m tests.knowledge.calibration [--misses]`.
"""

import asyncio
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bot.knowledge import KnowledgeBase
from bot.knowledge.sample import SAMPLE_POLICY
from bot.ml.embedding import Embedder, EmbedderUnavailable
from tools.lookups.knowledge import MOST_PASSAGES

DATA = Path(__file__).with_name("data")
DOCUMENTS = {"policy": SAMPLE_POLICY, "bikes": DATA / "bikes.csv", "tea": DATA / "tea.md"}


class AbsentEmbedder:
    name = "absent"

    async def start(self):
        raise EmbedderUnavailable("There is no model.")

    async def embed(self, texts):
        raise EmbedderUnavailable("There is no model.")


async def measure(embedder, folder, question_set, on_miss=lambda *_: None, documents=tuple(DOCUMENTS)):
    lines = (DATA / "questions.txt").read_text(encoding="utf-8").splitlines()[1:]
    questions = [line.split("|") for line in lines]
    counts = Counter()
    for name in documents:
        base = KnowledgeBase(folder / name, embedder)
        await base.add_file(DOCUMENTS[name])
        if not isinstance(embedder, AbsentEmbedder):
            await base.get_ready()
        for _, _, question, answer in (row for row in questions if row[:2] == [question_set, name]):
            found = await base.search(question, MOST_PASSAGES)
            right = [answer in f"{passage.source} {passage.text}" for passage in found]
            if answer == "-":
                counts.update(unanswered=1, quiet=int(not found))
            else:
                counts.update(answered=1, found=int(any(right)), first=sum(right[:1]), missed=int(not found))
            if found if answer == "-" else not any(right):
                on_miss(question, answer, [passage.source for passage in found])
        await base.close()
    return counts


async def main():
    model = Embedder(print)
    on_miss = print if "--misses" in sys.argv else lambda *_: None
    for embedder in (model, AbsentEmbedder()):
        for question_set in ("tuning", "wider", "plain", "oblique"):
            with tempfile.TemporaryDirectory() as folder:
                counts = await measure(embedder, Path(folder), question_set, on_miss)
            print(
                f"{'with meaning' if embedder is model else 'keywords only'}, {question_set}: {dict(counts)}"
            )
    await model.close()


if __name__ == "__main__":
    asyncio.run(main())
