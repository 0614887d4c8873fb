"""The child process that writes the embedding model's files. Arguments: weights, tokenizer, target folder."""

import shutil
import sys
from pathlib import Path

import numpy as np

from bot.ml.bert_graph import BERT, BertGraph
from bot.ml.embedding.assets import DIMENSIONS, GRAPH, TOKENIZER

_LAYERS, _HEADS = 12, 12


def prepare(weights: Path, tokenizer: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(tokenizer, folder / TOKENIZER)
    graph = BertGraph(weights)
    # Every token is of the first type, so that type's vector can be folded into the positions.
    first_type = graph.weights["embeddings.token_type_embeddings.weight"][0]
    positions = graph.weights["embeddings.position_embeddings.weight"] + first_type
    hidden = graph.add_positions(_words_in_eight_bits(graph), positions, "embeddings.LayerNorm")
    for layer in range(_LAYERS):
        hidden = graph.transform(hidden, f"encoder.layer.{layer}", BERT, _HEADS)
    graph.save(folder / GRAPH, "meanings", [1, "tokens", DIMENSIONS])


def _words_in_eight_bits(graph: BertGraph) -> str:
    """The 250,000 words are four fifths of the model. They are scaled in place, to spare memory."""
    words = graph.weights.pop("embeddings.word_embeddings.weight")
    scale = np.maximum(words.max(axis=1), -words.min(axis=1))[:, None] / np.float32(127)
    words /= scale
    words = words.round(out=words).astype(np.int8)
    return graph.node("Mul", graph.look_up(words), graph.look_up(scale))


if __name__ == "__main__":
    prepare(*map(Path, sys.argv[1:]))
