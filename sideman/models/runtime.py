"""Running the shipped ONNX weights."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np


class Network:
    """Calls take the graph's inputs by name and return its outputs by name. Any thread may call."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # One thread: the networks are small, and the other cores belong to the player's DAW.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Optimising a graph takes as long as harmonising a song, and saves a twentieth of a run.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # The arena would keep each network's peak memory for good.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(
            str(path), options, providers=["CPUExecutionProvider"]
        )
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.shapes = {given.name: given.shape for given in self._session.get_inputs()}

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


@cache
def load(path: Path) -> Network:
    return Network(path)
