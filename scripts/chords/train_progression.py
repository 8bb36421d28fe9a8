"""Train the progression network. Run again with the same checkpoint to carry on."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from scripts.chords import examples
from scripts.chords.examples import Batches, Example
from scripts.chords.muon import Muon
from scripts.chords.progression_network import Progression
from scripts.chords.transformer import export
from sideman.models.chords import progression as layout
from sideman.models.chords.attention import WINDOW, distances
from sideman.models.chords.features import WIDTH
from sideman.models.chords.triads import TRIADS

# Readings compete for phrases of this many pulses. A phrase holds only a few chords, so its
# pulses count for less than independent evidence would.
_PHRASE, _EVIDENCE = 16, 0.5

Batch = dict[str, Tensor]


def run(network: nn.Module, arrays: dict[str, np.ndarray], live: bool) -> tuple[Tensor, Batch]:
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    distance = torch.from_numpy(distances(batch["chorus"].shape[1], causal=live))
    return network(batch["features"], distance, batch["chorus"])[0], batch


def loss_of(logits: Tensor, batch: Batch, live: bool) -> Tensor:
    weight, targets = batch["weight"], batch["triads"].clamp(min=0)
    triads = logits[..., layout.TRIAD_LOGITS].unflatten(-1, (-1, TRIADS)).log_softmax(-1)
    surprise = -triads.gather(3, targets[..., None, None].expand(*triads.shape[:3], 1))[..., 0]
    change = logits[..., layout.CHANGE_LOGITS]
    changed = batch["change"][..., None].expand_as(change)
    surprise = surprise + binary_cross_entropy_with_logits(change, changed, reduction="none")
    surprise = surprise * weight[..., None]
    keys = logits[..., layout.KEY_LOGITS].transpose(1, 2)
    key_loss = cross_entropy(keys, batch["keys"], ignore_index=-1, reduction="none") * weight
    total = surprise[..., 0].sum() + 0.2 * key_loss.sum()
    if not live:

        def phrases(x: Tensor) -> Tensor:
            return pad(x, (0, 0, 0, -x.shape[1] % _PHRASE)).unflatten(1, (-1, _PHRASE)).sum(2)

        evidence = -_EVIDENCE * phrases(surprise[..., 1:])
        # Equal priors here keep every reading in use; the network learns their odds on the side.
        total -= 0.7 * (evidence.logsumexp(-1) - np.log(layout.READINGS)).sum() / _EVIDENCE
        odds = phrases(logits[..., layout.READING_LOGITS].log_softmax(-1) * weight[..., None])
        total -= 0.1 * (evidence.softmax(-1).detach() * odds).sum()
    return total / weight.sum().clamp(min=1)


@torch.no_grad()
def validate(
    network: nn.Module, songs: list[Example], live: bool
) -> dict[str, tuple[float, float]]:
    """By corpus: cross-entropy, and the share of sung pulses whose likeliest triad is right."""
    network.eval()
    figures: dict[str, list[np.ndarray]] = {}
    for song in songs:
        starts = range(0, len(song.sung), WINDOW)
        windows = [examples.window(song, slice(at, at + WINDOW), live) for at in starts]
        logits, batch = run(network, examples.stacked(windows), live)
        counted = batch["weight"] == 1
        if counted.any():
            triads, truth = logits[counted][:, :TRIADS], batch["triads"][counted]
            pair = [cross_entropy(triads, truth), (triads.argmax(1) == truth).float().mean()]
            figures.setdefault(song.corpus, []).append(np.array(pair))
    return {
        name: tuple(np.mean(rows, 0).astype(float).round(3).tolist())
        for name, rows in figures.items()
    }


def fit(
    network: nn.Module,
    data: Path,
    checkpoint: Path,
    args: argparse.Namespace,
    live_share: float = 0.3,
) -> bool:
    """Train the parameters that require gradients, for `args.minutes` at most. True when done."""
    training, validation = examples.load(data)
    learning = {name: p for name, p in network.named_parameters() if p.requires_grad}
    matrices = {n: p for n, p in learning.items() if p.ndim == 2 and min(p.shape) >= 64}
    optimisers = [
        Muon(list(matrices.values()), args.rate, args.decay),
        torch.optim.AdamW([p for n, p in learning.items() if n not in matrices], weight_decay=0),
    ]
    parts, step = [network, *optimisers], 0
    if checkpoint.exists():
        step, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    batches = Batches(training, args.seed + step, args.shares)
    stop = time.monotonic() + 60 * args.minutes
    while step < args.steps and time.monotonic() < stop:
        rate = args.rate * min((step + 1) / 60, 1, (1 - step / args.steps) / 0.7)
        arrays, live = batches.next(live_share)
        loss = loss_of(*run(network.train(), arrays, live), live)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        step += 1
        if step % 100 == 0 or step == args.steps or time.monotonic() >= stop:
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
        if step % 1000 == 0:
            print(step, validate(network, validation, live=False), flush=True)
    for live in (False, True) if live_share else (False,):
        print(step, "live" if live else "whole", validate(network, validation, live), flush=True)
    return step == args.steps


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="pause after this long")
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--decay", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--shares",
        type=float,
        nargs=4,
        default=list(examples.SHARES.values()),
        metavar=tuple(examples.SHARES),
    )


def save(network: Progression, path: Path) -> None:
    inputs = {
        "features": torch.zeros(1, 5, WIDTH),
        "distance": torch.from_numpy(distances(5, 3)),
        "chorus": torch.zeros(1, 8),
        "past": torch.zeros(len(network.layers) + 1, 1, 3, 2 * network.heads.out.in_features),
    }
    export(network, inputs, ["logits", "present"], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--width", type=int, default=128)
    parser.add_argument("--depth", type=int, default=3)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--recurrent", action="store_true", help="an LSTM first; not for live play")
    parser.add_argument("--output", type=Path, required=True, help="an .onnx file")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    # Attention weights near zero are many times slower as denormal numbers.
    torch.set_flush_denormal(True)
    network = Progression(args.width, args.depth, args.dropout, args.recurrent)
    if fit(network, args.data, args.checkpoint, args, 0 if args.recurrent else 0.3):
        save(network, args.output)
