"""The paper's three recurrent layers, narrower, with three heads of five levels."""

import numpy as np
import torch
from torch import nn

from sideman.models.rating.frames import CUES, KEYS, REFERENCE_CUES

UNITS = (64, 32, 16)
KINDS = ("rnn", "lstm", "blstm")
GUIDED = -len(REFERENCE_CUES)


class Rater(nn.Module):
    """The heads read the last layer and the cues, both averaged over time. `overall` has one head
    for takes with a reference and one for those without."""

    def __init__(self, kind: str = "blstm") -> None:
        super().__init__()
        ways = 2 if kind == "blstm" else 1
        cell = nn.RNN if kind == "rnn" else nn.LSTM
        inputs = (KEYS + len(CUES), *(ways * units for units in UNITS))
        self.layers = nn.ModuleList(
            cell(size, units, batch_first=True, bidirectional=ways == 2)
            for size, units in zip(inputs, UNITS, strict=False)
        )
        self.heads = nn.Linear(inputs[-1] + len(CUES), 4 * 5)

    def states(self, frames: torch.Tensor) -> torch.Tensor:
        """For each frame, the last layer's output and then the cues."""
        states = frames
        for layer in self.layers:
            states, _ = layer(states)
        return torch.cat([states, frames[:, :, KEYS:]], dim=2)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.logits(self.states(frames))

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        logits = self.heads(states.mean(dim=1)).reshape(-1, 4, 5)
        guided = states[:, :1, GUIDED : GUIDED + 1]
        overall = (1 - guided) * logits[:, :1] + guided * logits[:, 3:]
        return torch.cat([overall, logits[:, 1:3]], dim=1)


def without_reference(frames: np.ndarray) -> np.ndarray:
    blind = frames.copy()
    blind[..., GUIDED:] = 0
    return blind


def level_shares(marks: np.ndarray) -> np.ndarray:
    """A fractional mark as shares of the two levels around it; all zero for NaN."""
    return np.nan_to_num(np.maximum(0, 1 - np.abs(marks[..., None] - np.arange(1, 6))))
