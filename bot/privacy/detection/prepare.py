"""The child process that writes the detector's files. Arguments: weights, two tokenizers, target folder."""

import shutil
import sys
from pathlib import Path

from bot.privacy.detection.assets import GRAPH, LEXICON, TABLE, TOKENIZER
from bot.privacy.detection.lexicon_sources import table_columns, write_lexicon
from bot.privacy.detection.ner_graph import write_graph
from bot.privacy.detection.word_table import write_table


def prepare(weights: Path, tokenizer: Path, pieces: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(tokenizer, folder / TOKENIZER)
    write_graph(weights, folder / GRAPH)
    write_lexicon(tokenizer, folder / LEXICON)
    write_table(table_columns(pieces), folder / TABLE)


if __name__ == "__main__":
    prepare(*map(Path, sys.argv[1:]))
