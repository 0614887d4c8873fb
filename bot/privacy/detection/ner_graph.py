"""Turns a DistilBERT token classifier's weights into an 8-bit ONNX graph, without torch."""

from pathlib import Path

import numpy as np

from bot.ml.bert_graph import BertGraph, LayerNames

LAYERS, HEADS = 6, 12
_DISTILBERT = LayerNames(
    query="attention.q_lin",
    key="attention.k_lin",
    value="attention.v_lin",
    attention_output="attention.out_lin",
    attention_norm="sa_layer_norm",
    expand="ffn.lin1",
    contract="ffn.lin2",
    output_norm="output_layer_norm",
)


def write_graph(weights_file: Path, target: Path) -> None:
    """The graph takes one text's token `ids` and gives each token's label `probabilities`."""
    graph = BertGraph(weights_file)
    words = graph.weights["distilbert.embeddings.word_embeddings.weight"].astype(np.float16)
    positions = graph.weights["distilbert.embeddings.position_embeddings.weight"]
    hidden = graph.add_positions(graph.look_up(words), positions, "distilbert.embeddings.LayerNorm")
    for layer in range(LAYERS):
        hidden = graph.transform(hidden, f"distilbert.transformer.layer.{layer}", _DISTILBERT, HEADS)
    graph.node("Softmax", graph.linear(hidden, "classifier"))
    graph.save(target, "probabilities", [1, "tokens", "labels"])
