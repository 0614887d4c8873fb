"""The child process that writes the English models' files.

Arguments: the reranker's weights and tokenizer, those of the embedding model, the target folder.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.ml.bert_graph import BERT, BertGraph, LayerNames
from bot.ml.embedding import assets

_LAYERS, _HEAD_SIZE = 12, 64
_DEBERTA = BERT._replace(**{part: f"attention.self.{part}_proj" for part in ("query", "key", "value")})
_MPNET = LayerNames._make([*(f"attention.attn.{part}" for part in "qkvo"), "attention.LayerNorm", *BERT[-3:]])


def prepare(reranker: Path, its_tokenizer: Path, embedder: Path, tokenizer: Path, folder: Path) -> None:
    folder.mkdir()
    shutil.copyfile(its_tokenizer, folder / assets.RERANKER_TOKENIZER)
    shutil.copyfile(tokenizer, folder / assets.ENGLISH_TOKENIZER)
    _deberta(BertGraph(reranker, epsilon=1e-7), folder / assets.RERANKER_GRAPH)
    _mpnet(BertGraph(embedder, epsilon=1e-5), folder / assets.ENGLISH_GRAPH)


def _deberta(graph: BertGraph, target: Path) -> None:
    """Each token also attends to its distance from the others. Within the window each has its own vector."""
    heads, window, scale = 6, assets.RERANKER_WINDOW, (3 * _HEAD_SIZE) ** -0.5
    words = graph.look_up(graph.weights.pop("deberta.embeddings.word_embeddings.weight"))
    weights = graph.weights = {name: each.astype(np.float32) for name, each in graph.weights.items()}
    table = weights["deberta.encoder.rel_embeddings.weight"]
    table = table[len(table) // 2 - window : len(table) // 2 + window]
    table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + graph.epsilon)
    table = table * weights["deberta.encoder.LayerNorm.weight"] + weights["deberta.encoder.LayerNorm.bias"]
    rows = _for_each_pair(graph, np.tile(_distances(window) + window, (heads, 1, 1)))
    by_head = graph.constant(np.array([1, -1, heads, _HEAD_SIZE], np.int64))

    def turned(pairs: str) -> str:
        return graph.node("Transpose", pairs, perm=[0, 1, 3, 2])

    def scores(tokens: str, projection: str, picked: str) -> str:
        distances = (table @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]) * scale
        distances = distances.reshape(-1, heads, _HEAD_SIZE).transpose(1, 2, 0).astype(np.float32)
        tokens = graph.node("Transpose", graph.node("Reshape", tokens, by_head), perm=[0, 2, 1, 3])
        return graph.node(
            "GatherElements", graph.node("MatMul", tokens, graph.constant(distances)), picked, axis=3
        )

    def bias(query: str, key: str, names: LayerNames) -> str:
        return graph.node(
            "Add", scores(query, names.key, rows), turned(scores(key, names.query, turned(rows)))
        )

    hidden = graph.normalise(words, "deberta.embeddings.LayerNorm")
    for layer in range(_LAYERS):
        hidden = graph.transform(hidden, f"deberta.encoder.layer.{layer}", _DEBERTA, heads, bias, scale=scale)
    graph.linear(graph.node("Gelu", graph.linear(hidden, "pooler.dense")), "classifier")
    graph.save(target, "relevance", [1, "tokens", 1])  # the first token's is the answer


def _mpnet(graph: BertGraph, target: Path) -> None:
    """Attention has a bias for each of 16 ranges of distance, in each direction."""
    heads, distances = 12, _distances(assets.ENGLISH_WINDOW)
    far = np.minimum(15, 8 + 2 * np.log2(np.maximum(abs(distances), 8) / 8)).astype(int)
    ranges = np.where(abs(distances) < 8, abs(distances), far) + 16 * (distances < 0)
    biases = graph.weights["encoder.relative_attention_bias.weight"][ranges]
    bias = _for_each_pair(graph, biases.transpose(2, 0, 1))
    words = graph.look_up(graph.weights.pop("embeddings.word_embeddings.weight").astype(np.float16))
    positions = graph.weights["embeddings.position_embeddings.weight"][2:]  # two are for padding
    hidden = graph.add_positions(words, positions, "embeddings.LayerNorm")
    for layer in range(_LAYERS):
        hidden = graph.transform(hidden, f"encoder.layer.{layer}", _MPNET, heads, lambda *_: bias)
    graph.save(target, "meanings", [1, "tokens", heads * _HEAD_SIZE])


def _distances(window: int) -> NDArray[np.int64]:
    places = np.arange(window, dtype=np.int64)
    return places[:, None] - places


def _for_each_pair(graph: BertGraph, squares: NDArray[Any]) -> str:
    """A square for each head, cut to the text's length."""
    length = graph.node("Shape", "ids", start=1)
    starts, axes = (graph.constant(np.array(each, np.int64)) for each in ([0, 0], [2, 3]))
    ends = graph.node("Concat", length, length, axis=0)
    return graph.node("Slice", graph.constant(squares[None]), starts, ends, axes)


if __name__ == "__main__":
    prepare(*map(Path, sys.argv[1:]))
