"""The deep belief network: RBMs trained by contrastive divergence, then fine-tuned as one.

Layers come and go as numpy matrices with the bias as the last row.
"""

import numpy as np
import torch

BATCH = 128
_INPUT_DROPOUT = 0.3
# Generalised cross-entropy (Zhang and Sabuncu, 2018) gives up on a frame that contradicts its
# label. Labels that were given to an artist and not to a piece often do.
_FORGIVENESS = 0.7
_TEXTURE_WEIGHT = 0.2


def train_rbm(
    inputs: np.ndarray, units: int, steps: int, rng: np.random.Generator, *, gaussian: bool
) -> np.ndarray:
    """CD-1. Gaussian visible units must be standardised; binary ones are given as probabilities."""
    random = torch.Generator().manual_seed(int(rng.integers(1 << 31)))
    visible = torch.as_tensor(inputs, dtype=torch.float32)
    weights = 0.01 * torch.randn(visible.shape[1], units, generator=random)
    hidden_bias = torch.zeros(units)
    visible_bias = torch.zeros(visible.shape[1]) if gaussian else visible.mean(0).logit(1e-3)
    optimizer = torch.optim.SGD(
        [weights, hidden_bias, visible_bias], 0.002 if gaussian else 0.02, 0.9, weight_decay=0.002
    )
    for batch in rng.integers(len(visible), size=(steps, BATCH)):
        seen = visible[batch]
        excited = torch.sigmoid(seen @ weights + hidden_bias)
        dreamt = torch.bernoulli(excited, generator=random) @ weights.T + visible_bias
        if not gaussian:
            dreamt = torch.sigmoid(dreamt)
        echoed = torch.sigmoid(dreamt @ weights + hidden_bias)
        weights.grad = (dreamt.T @ echoed - seen.T @ excited) / BATCH
        hidden_bias.grad = (echoed - excited).mean(0)
        visible_bias.grad = (dreamt - seen).mean(0)
        optimizer.step()
    return torch.vstack([weights, hidden_bias]).numpy()


def fine_tune(
    layers: list[np.ndarray],
    inputs: np.ndarray,
    targets: np.ndarray,
    batches: np.ndarray,
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Adds an output for each texture, and trains all. `targets` has (style, texture) rows."""
    random = torch.Generator().manual_seed(int(rng.integers(1 << 31)))
    output = 0.05 * rng.standard_normal((layers[-1].shape[1] + 1, shape[0] * shape[1]))
    matrices = [torch.tensor(m, dtype=torch.float32, requires_grad=True) for m in [*layers, output]]
    optimizer = torch.optim.AdamW(matrices, 4e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    rows = np.arange(batches.shape[1])
    for step, batch in enumerate(batches):
        signal = torch.as_tensor(inputs[batch], dtype=torch.float32)
        kept = torch.rand(signal.shape, generator=random) > _INPUT_DROPOUT
        signal = signal * kept / (1 - _INPUT_DROPOUT)
        for matrix in matrices[:-1]:
            signal = torch.sigmoid(signal @ matrix[:-1] + matrix[-1])
        logits = signal @ matrices[-1][:-1] + matrices[-1][-1]
        style, texture = targets[batch].T
        own = logits.log_softmax(1).view(-1, *shape)[rows, style]
        log_style = own.logsumexp(1)
        loss = -log_style - _TEXTURE_WEIGHT * (own[rows, texture] - log_style)
        # A network that knows nothing yet is in no position to doubt a label.
        if step > len(batches) // 5:
            loss = loss * torch.exp(_FORGIVENESS * log_style.detach())
        optimizer.zero_grad()
        torch.autograd.backward(loss.mean())
        optimizer.step()
        schedule.step()
    return [matrix.detach().numpy() for matrix in matrices]
