"""The training loop that the form, colouring and voicing networks share."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from scripts.chords.transformer import Tagger, export
from sideman.models.chords.attention import WEIGHTS, distances

# A song's features and targets, each with a row a step.
Pair = tuple[np.ndarray, np.ndarray]
_BATCH = 16


def arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--steps", type=int, default=steps, help="0 only measures the shipped weights"
    )
    return parser.parse_args()


def train(
    name: str,
    pairs: Sequence[Pair],
    loss_of: Callable[[Tensor, Tensor], Tensor],
    *,
    outputs: int,
    width: int,
    window: int,
    steps: int,
    dropout: float = 0.1,
) -> None:
    """Fit a Tagger to random windows of the pairs, and save it as the shipped weights `name`."""
    if not steps:
        return
    torch.manual_seed(0)
    chance = np.random.default_rng(0)
    network = Tagger(pairs[0][0].shape[1], outputs, width, dropout)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1
    )
    for _ in range(steps):
        windows = []
        for index in chance.integers(len(pairs), size=_BATCH):
            start = chance.integers(max(1, len(pairs[index][0]) - window + 1))
            windows.append([torch.tensor(rows[start : start + window]) for rows in pairs[index]])
        features, targets = (pad_sequence(list(part), True) for part in zip(*windows, strict=True))
        logits = network(features, torch.from_numpy(distances(features.shape[1])))
        real = features.abs().sum(-1) > 0
        optimiser.zero_grad()
        loss_of(logits[real], targets[real]).backward()
        optimiser.step()
        schedule.step()
    inputs = {"features": features[:1], "distance": torch.from_numpy(distances(features.shape[1]))}
    export(network, inputs, ["logits"], WEIGHTS / f"{name}.onnx")
