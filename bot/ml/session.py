"""Runs a graph that `BertGraph` wrote."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported

import onnxruntime  # type: ignore[import-untyped]


class Session:
    def __init__(self, graph: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """A row for each token. One text at a time: in a batch they would share one 8-bit scale."""
        return np.asarray(self._session.run(None, {"ids": np.array([ids], np.int64)})[0][0])
