"""Pre-train on degraded playing and PercePiano, and report on the works held out.

python -m scripts.rating.pretrain EXAMPLES.pickle OUT.pt [--kind blstm] [--steps 6000]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.stats import spearmanr

from scripts.rating.examples import Example, load
from scripts.rating.network import KINDS, Rater, level_shares, without_reference
from sideman.models.rating import Marks, expected_levels
from sideman.models.rating.frames import CUES, KEYS

BATCH, BLIND = 32, 20
SPOTTED = [KEYS + CUES.index(name) for name in ("wrong", "extra", "stopped", "untimely")]


def train(examples: list[Example], kind: str, steps: int) -> Rater:
    chance = np.random.default_rng(0)
    torch.manual_seed(0)
    network = Rater(kind)
    # Guessing at each frame what only the reference shows teaches far more than three marks do.
    spotter = torch.nn.Linear(network.heads.in_features, len(SPOTTED))
    optimiser = torch.optim.AdamW([*network.parameters(), *spotter.parameters()], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=steps, pct_start=0.1
    )
    examples = sorted(examples, key=lambda example: len(example.frames))
    for step in range(steps):
        # Neighbours in length, cut to the shortest, so that nothing is padded.
        middle = chance.integers(len(examples))
        near = np.arange(max(0, middle - 300), min(len(examples), middle + 300))
        batch = [examples[index] for index in chance.choice(near, BATCH, replace=False)]
        length = min(96, *(len(example.frames) for example in batch))
        frames = np.stack([example.frames[:length] for example in batch]).astype(np.float32)
        faults = torch.from_numpy(frames[..., SPOTTED])
        frames[:BLIND] = without_reference(frames[:BLIND])
        frames[..., :KEYS] = np.roll(frames[..., :KEYS], chance.integers(-3, 4), axis=-1)
        shares = torch.from_numpy(level_shares(np.array([example.marks for example in batch])))
        states = network.states(torch.from_numpy(frames))
        loss = -(shares * network.logits(states).log_softmax(dim=2)).sum(dim=2).mean()
        loss += 2 * (spotter(states[:BLIND]) - faults[:BLIND]).square().mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)
    return network.eval()


@torch.no_grad()
def report(network: Rater, examples: list[Example]) -> None:
    for source in ("degraded", "percepiano"):
        chosen = [example for example in examples if example.source == source]
        truth = np.array([example.marks for example in chosen])
        for mode, view in (("with a reference", np.copy), ("without", without_reference)):
            inputs = (torch.from_numpy(view(example.frames))[None].float() for example in chosen)
            said = expected_levels(torch.cat(list(map(network, inputs))).numpy())
            figures = [
                f"{name} level accuracy {np.mean(a.round() == b.round()):.3f} "
                f"spearman {spearmanr(a, b)[0]:.3f}"
                for name, a, b in zip(Marks._fields, said.T, truth.T, strict=True)
                if np.isfinite(b).all()
            ]
            print(f"{source} ({len(chosen)}), {mode}: {'; '.join(figures)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--kind", choices=KINDS, default="blstm")
    parser.add_argument("--steps", type=int, default=6000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    examples = load(args.examples)
    network = train([item for item in examples if not item.held_out], args.kind, args.steps)
    torch.save({"kind": args.kind, "weights": network.state_dict()}, args.out)
    report(network, [item for item in examples if item.held_out])


if __name__ == "__main__":
    main()
