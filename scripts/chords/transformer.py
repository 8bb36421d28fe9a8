"""The Transformer layers that all the chord networks are built from."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from sideman.models.chords.attention import DISTANCES, HIDDEN, REACH

HEADS = 4
# The bias table is stored this much smaller, so that it learns as fast as the weights do.
_BIAS_GAIN = 3.0


class Attention(nn.Module):
    """Multi-head attention with a learnt bias for each distance, and no absolute positions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.memory = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)
        # Two heads start out local. Two start out looking two and four bars away, as chords loop.
        apart = (torch.arange(DISTANCES) - REACH).abs()
        loops = [
            1.5 * torch.cos(2 * torch.pi * apart / period) - 0.02 * apart for period in (8, 16)
        ]
        self.bias = nn.Parameter(torch.stack([-0.6 * apart, -0.15 * apart, *loops]) / _BIAS_GAIN)
        self.register_buffer("wall", -1e4 * (torch.arange(DISTANCES) == HIDDEN), persistent=False)

    def forward(self, x: Tensor, memory: Tensor, distance: Tensor, favour: Tensor) -> Tensor:
        """`memory` is `self.memory` of the steps to look at; `favour` is added to their logits."""
        query, keys, values = (self._heads(part) for part in (self.query(x), *memory.chunk(2, -1)))
        bias = (_BIAS_GAIN * self.bias + self.wall)[:, distance]
        logits = (query * (self.out.in_features / HEADS) ** -0.5) @ keys.transpose(2, 3)
        weights = (logits + bias + favour[:, None, None]).softmax(-1)
        return self.out((weights @ values).transpose(1, 2).flatten(2))

    def _heads(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], -1, HEADS, self.out.in_features // HEADS).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), Attention(width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = dropout

    def forward(
        self, x: Tensor, distance: Tensor, favour: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The output, and these steps' keys and values, which a later call may pass as `past`."""
        normed = self.norm(x)
        present = self.attention.memory(normed)
        memory = present if past is None else torch.cat([past, present], 1)
        x = x + self._drop(self.attention(normed, memory, distance, favour))
        return x + self._drop(self.feed(x)), present

    def _drop(self, x: Tensor) -> Tensor:
        return drop_channels(x, self.dropout) if self.training else x


def drop_channels(x: Tensor, share: float) -> Tensor:
    """Dropout with one mask for a whole sequence: neighbouring steps are too alike for less."""
    return x * ((torch.rand(x.shape[0], 1, x.shape[2]) > share) / (1 - share))


class Tagger(nn.Module):
    """A bidirectional Transformer that gives each step of a sequence a vector of logits."""

    def __init__(self, inputs: int, outputs: int, width: int, dropout: float = 0.1) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, width)
        self.layers = nn.ModuleList(Layer(width, dropout) for _ in range(2))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, features: Tensor, distance: Tensor) -> Tensor:
        # Rows of zeros pad the shorter sequences of a batch.
        favour = -1e4 * (features.abs().sum(-1) == 0)
        x = self.embed(features)
        for layer in self.layers:
            x, _ = layer(x, distance, favour)
        return self.head(x)


def export(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    """To ONNX, with every axis free but the feature axes."""
    free = {"distance": (0, 1), "past": (1, 2)}
    axes = {name: {axis: f"{name}{axis}" for axis in free.get(name, (0, 1))} for name in inputs}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    halve(path)


def halve(path: Path) -> None:
    """Store the large matrices in 16 bits. onnxruntime widens them again as it loads the file."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > 1000:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.save(model, path)
