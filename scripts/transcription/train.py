"""Train the scout, and then the judge on what the scout suspects.

python -m scripts.transcription.train WORK scout --minutes 1.2
python -m scripts.transcription.train WORK suspects
python -m scripts.transcription.train WORK judge --minutes 8.5

WORK holds the clips from render.py. The weights are written there too: copy scout.npz and
judge.npz to sideman/models/transcription/weights.
"""

import argparse
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scripts.transcription import examples

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
_SCALE = 1 / 40


def scout_loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    losses = functional.binary_cross_entropy_with_logits(outputs, targets, reduction="none")
    return losses.mean(dim=0) @ torch.tensor([1, 0.5])


def judge_loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    struck = targets[:, 0]
    errors = functional.smooth_l1_loss(outputs[:, 1:], targets[:, 1:3], reduction="none", beta=0.3)
    missed = functional.binary_cross_entropy_with_logits(outputs[:, 0] + targets[:, 3], struck)
    return missed + (struck * (errors @ torch.tensor([0.3, 0.1]))).mean()


def orthogonal(step: torch.Tensor) -> torch.Tensor:
    """Muon's Newton-Schulz iteration. Torch's own works in bfloat16, which is slow on most CPUs."""
    step = step / (step.norm() + 1e-9)
    for _ in range(5):
        gram = step @ step.T
        step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
    return step


def train(
    inputs: np.ndarray,
    targets: np.ndarray,
    widths: tuple[int, ...],
    loss_of: Loss,
    minutes: float,
    batch: int,
) -> list[np.ndarray]:
    """The arrays of a Perceptron. The last fiftieth of the examples is only watched."""
    torch.manual_seed(0)
    layers = [nn.Linear(*pair) for pair in pairwise((inputs.shape[1], *widths))]
    network = nn.Sequential(*(part for layer in layers for part in (nn.ReLU(), layer)))[1:]
    centre = torch.from_numpy(inputs[::50].mean(axis=0).round()).float()
    bytes_in, wanted = torch.from_numpy(inputs), torch.from_numpy(targets).float()
    matrices = {layer.weight: torch.zeros_like(layer.weight) for layer in layers[:-1]}
    adam = torch.optim.Adam([layers[-1].weight, *(layer.bias for layer in layers)])
    learnt = len(inputs) * 49 // 50

    def loss_at(rows: torch.Tensor) -> torch.Tensor:
        return loss_of(network(bytes_in[rows].float().sub_(centre).mul_(_SCALE)), wanted[rows])

    began, steps, lately = time.process_time(), 0, 0.0
    while (done := (time.process_time() - began) / 60 / minutes) < 1:
        steps += 1
        pace = min(steps / 30, 1, (1 - done) / 0.7)
        network.zero_grad()
        (loss := loss_at(torch.randint(learnt, (batch,)))).backward()
        adam.param_groups[0]["lr"] = 3e-3 * pace
        adam.step()
        with torch.no_grad():
            for matrix, momentum in matrices.items():
                momentum.lerp_(matrix.grad, 0.08)
                step = orthogonal(momentum.lerp(matrix.grad, 0.08))
                matrix.mul_(1 - 1e-3 * pace).sub_(step, alpha=0.015 * pace)
            lately += (loss.item() - lately) / min(steps, 50)
            if steps % 250 == 0:
                watched = loss_at(torch.arange(learnt, len(inputs))[::3])
                passes = steps * batch / learnt
                print(f"{done:.0%}, {passes:.1f} passes: loss {lately:.4f}, watched {watched:.4f}")
    return [centre.numpy(), np.array(_SCALE), *(p.detach().numpy() for p in network.parameters())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("step", choices=("scout", "suspects", "judge"))
    parser.add_argument("--minutes", type=float, default=1.5)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    clips, rng = sorted(args.work.glob("clips-*.npz")), np.random.default_rng(0)
    kept = {path: path.with_name(path.name.replace("clips", "suspects")) for path in clips}
    if args.step == "suspects":
        for path in clips:
            if not kept[path].exists():
                np.savez(kept[path], *examples.for_judge(path, args.work, rng))
        return
    if args.step == "scout":
        parts = [examples.for_scout(path, rng) for path in clips[:80]]
        recipe = (64, 32, 2), scout_loss, args.minutes, 2048
    else:
        parts = [tuple(np.load(path).values()) for path in kept.values() if path.exists()]
        recipe = (320, 192, 128, 3), judge_loss, args.minutes, 3072
    inputs, targets = map(np.vstack, zip(*parts, strict=True))
    del parts
    print(
        f"{len(inputs):,} examples of {inputs.shape[1]} inputs; {targets[:, 0].mean():.0%} struck"
    )
    arrays = train(inputs, targets, *recipe)
    np.savez(args.work / f"{args.step}.npz", *(array.astype(np.float16) for array in arrays))


if __name__ == "__main__":
    main()
