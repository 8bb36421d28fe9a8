"""The optimiser for the networks' matrices."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def orthogonalised(step: Tensor) -> Tensor:
    """The nearest matrix with unit singular values, roughly, by Newton-Schulz iteration."""
    wide = step if step.shape[0] <= step.shape[1] else step.T
    wide = wide / (wide.norm() + 1e-7)
    for _ in range(5):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (-4.775 * gram + 2.0315 * gram @ gram) @ wide
    return wide if step.shape[0] <= step.shape[1] else wide.T


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum (Jordan et al., 2024), in 32 bits: bfloat16 is slow on most CPUs."""

    def __init__(self, matrices: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                step = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(
                    orthogonalised(step), alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5
                )
