"""Builds 8-bit ONNX graphs from the weights of BERT-like encoders, without torch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_ONNXRUNTIME = "com.microsoft"


class LayerNames(NamedTuple):
    """What a family of models calls the parts of a layer."""

    query: str
    key: str
    value: str
    attention_output: str
    attention_norm: str
    expand: str
    contract: str
    output_norm: str


BERT = LayerNames(
    query="attention.self.query",
    key="attention.self.key",
    value="attention.self.value",
    attention_output="attention.output.dense",
    attention_norm="attention.output.LayerNorm",
    expand="intermediate.dense",
    contract="output.dense",
    output_norm="output.LayerNorm",
)


class BertGraph:
    """The graph's input is one text's token `ids`. Each method adds nodes and returns its output's name."""

    def __init__(self, weights_file: Path, epsilon: float = 1e-12) -> None:
        self.epsilon = epsilon
        self.weights: dict[str, NDArray[Any]] = load_file(weights_file)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def look_up(self, table: NDArray[Any]) -> str:
        """The table's row for each token."""
        return self.node("Cast", self.node("Gather", self.constant(table), "ids"), to=TensorProto.FLOAT)

    def add_positions(self, by_word: str, positions: NDArray[Any], norm: str) -> str:
        zero, length = self.constant(np.zeros(1, np.int64)), self.node("Shape", "ids", start=1)
        by_position = self.node("Slice", self.constant(positions), zero, length)
        return self._add_and_normalise(by_word, by_position, norm)

    def transform(
        self,
        hidden: str,
        layer: str,
        names: LayerNames,
        heads: int,
        bias: Callable[[str, str, LayerNames], str] | None = None,
        **attention: float,
    ) -> str:
        """`bias` takes the queries, the keys and the layer's names, and adds to the attention scores."""
        parts = LayerNames(*(f"{layer}.{name}" for name in names))
        query, key, value = (self.linear(hidden, part) for part in (parts.query, parts.key, parts.value))
        inputs = [query, key, value, *(["", "", bias(query, key, parts)] if bias else [])]
        attended = self.node("MultiHeadAttention", *inputs, domain=_ONNXRUNTIME, num_heads=heads, **attention)
        attended = self.linear(attended, parts.attention_output)
        hidden = self._add_and_normalise(attended, hidden, parts.attention_norm)
        expanded = self.node("Gelu", self.linear(hidden, parts.expand))
        return self._add_and_normalise(self.linear(expanded, parts.contract), hidden, parts.output_norm)

    def linear(self, value: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        # Seven bits a weight: processors without VNNI overflow on the full eight.
        scale = np.abs(weight).max(axis=0) / 63
        return self.node(
            "DynamicQuantizeMatMul",
            value,
            self.constant(np.round(weight / scale).astype(np.int8)),
            self.constant(scale.astype(np.float32)),
            "",
            self.constant(self.weights[f"{name}.bias"]),
            domain=_ONNXRUNTIME,
        )

    def save(self, target: Path, output: str, shape: Sequence[int | str]) -> None:
        """The last node's result becomes the graph's output, under the name `output`."""
        self._nodes[-1].output[0] = output
        model = helper.make_model(
            helper.make_graph(
                self._nodes,
                target.stem,
                [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"])],
                [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)],
                self._constants,
            ),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_ONNXRUNTIME, 1)],
            ir_version=9,
        )
        # Weights in a file of their own are mapped into memory, not parsed and copied.
        onnx.save(model, target, save_as_external_data=True, location=f"{target.stem}.weights")

    def normalise(self, value: str, name: str) -> str:
        scale, bias = (self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.node("LayerNormalization", value, scale, bias, epsilon=self.epsilon)

    def _add_and_normalise(self, left: str, right: str, name: str) -> str:
        return self.normalise(self.node("Add", left, right), name)
