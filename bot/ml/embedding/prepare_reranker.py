"""The child process that writes the reranker's files. Arguments: weights, vocabulary, target folder."""

import shutil
import sys
from pathlib import Path

import numpy as np

from bot.ml.bert_graph import BERT, BertGraph
from bot.ml.embedding.assets import RERANKER_GRAPH, VOCABULARY

_LAYERS, _HEADS = 6, 12


def prepare(weights: Path, vocabulary: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(vocabulary, folder / VOCABULARY)
    graph = BertGraph(weights)
    words, types, positions = (
        graph.weights[f"bert.embeddings.{kind}_embeddings.weight"]
        for kind in ("word", "token_type", "position")
    )
    by_word = graph.look_up(np.concatenate([words + each for each in types]).astype(np.float16))
    hidden = graph.add_positions(by_word, positions, "bert.embeddings.LayerNorm")
    for layer in range(_LAYERS):
        hidden = graph.transform(hidden, f"bert.encoder.layer.{layer}", BERT, _HEADS)
    graph.linear(graph.node("Tanh", graph.linear(hidden, "bert.pooler.dense")), "classifier")
    graph.save(folder / RERANKER_GRAPH, "relevance", [1, "tokens", 1])  # the first token's is the answer


if __name__ == "__main__":
    prepare(*map(Path, sys.argv[1:]))
