"""Sentence embeddings from MiniLM."""

from collections.abc import Sequence

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer

from bot.ml.downloads import Progress, hub_file

_REPO = "Xenova/all-MiniLM-L6-v2"
_LABEL = "the embedding model"
_MOST_TOKENS = 128


class Embedder:
    def __init__(self, progress: Progress) -> None:
        self._tokenizer = Tokenizer.from_file(str(hub_file(_REPO, "tokenizer.json", progress, label=_LABEL)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = hub_file(_REPO, "onnx/model.onnx", progress, label=_LABEL)
        self._network = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [self._embed_one(text) for text in texts]

    def _embed_one(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._network.run(None, inputs)[0][0].mean(axis=0)
        return [round(float(value), 5) for value in mean / np.linalg.norm(mean)]
