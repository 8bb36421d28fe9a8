"""The progression network: a shared trunk, a verse head and a chorus head, and the link."""

import torch
from torch import Tensor, nn

from scripts.chords.transformer import Layer, drop_channels
from sideman.models.chords.features import NEARBY_ROWS, WIDTH
from sideman.models.chords.progression import OUTPUTS, READINGS
from sideman.models.chords.triads import QUALITY_COUNT, TRIADS

_FIT_WIDTH = 24


class RootFit(nn.Module):
    """How well the nearby notes suit each triad, by one rule for all twelve roots.

    What common chords teach it carries over to rare ones, which the heads alone hardly see.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rule = nn.Parameter(0.3 * torch.randn(NEARBY_ROWS, 12, _FIT_WIDTH))
        self.context = nn.Linear(width, _FIT_WIDTH)
        self.out = nn.Linear(_FIT_WIDTH, QUALITY_COUNT)
        steps = (torch.arange(12)[:, None] - torch.arange(12)) % 12
        self.register_buffer("above_root", steps, persistent=False)

    def forward(self, features: Tensor, x: Tensor) -> Tensor:
        rules = self.rule[:, self.above_root].reshape(12 * NEARBY_ROWS, -1)
        fit = (features[..., : 12 * NEARBY_ROWS] @ rules).reshape(x.shape[0], -1, 12, _FIT_WIDTH)
        return self.out((fit + self.context(x)[:, :, None]).relu()).transpose(2, 3).flatten(2)


class Heads(nn.Module):
    """The verse's and the chorus's own layers, mixed by how much of a chorus each pulse is.

    The link is a Transformer layer through which verse pulses attend to chorus pulses alone.
    """

    def __init__(self, width: int, dropout: float, heads: int = 2, link: bool = True) -> None:
        super().__init__()
        self.link = Layer(width, dropout) if link else None
        self.sections = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())
            for _ in range(heads)
        )
        self.out, self.fit = nn.Linear(width, OUTPUTS), RootFit(width)

    def forward(
        self, features: Tensor, x: Tensor, distance: Tensor, chorus: Tensor, past: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """`chorus` covers the past steps too; it is negative where a batch is padded."""
        verse, present = x, torch.cat([x, x], -1)
        if self.link:
            favour = chorus.clamp(min=1e-3).log() - 1e4 * (chorus < 0)
            verse, present = self.link(x, distance, favour, past)
        share = chorus[:, -x.shape[1] :, None]
        mixed = (1 - share) * self.sections[0](verse) + share * self.sections[-1](x)
        fit = self.fit(features, mixed).repeat(1, 1, 1 + READINGS)
        rest = OUTPUTS - TRIADS * (1 + READINGS)
        return self.out(mixed) + nn.functional.pad(fit, (0, rest)), present


class Recurrence(nn.Module):
    """An embedding that reads the melody both ways with an LSTM, so it can't be used live."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed, self.out = nn.Linear(WIDTH, width), nn.Linear(2 * width, width)
        self.lstm = nn.LSTM(width, width, 2, batch_first=True, bidirectional=True)

    def forward(self, features: Tensor) -> Tensor:
        x = self.lstm(self.embed(features))[0]
        return self.out(drop_channels(x, 0.1) if self.training else x)


class Progression(nn.Module):
    def __init__(
        self, width: int = 128, depth: int = 3, dropout: float = 0.1, recurrent: bool = False
    ) -> None:
        super().__init__()
        self.embed = (
            Recurrence(width)
            if recurrent
            else nn.Sequential(nn.Linear(WIDTH, width), nn.GELU(), nn.Linear(width, width))
        )
        self.layers = nn.ModuleList(Layer(width, dropout) for _ in range(depth))
        self.heads = Heads(width, dropout)
        self.dropout = dropout

    def trunk(
        self, features: Tensor, distance: Tensor, chorus: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        x = self.embed(drop_channels(features, self.dropout / 2) if self.training else features)
        presents = []
        for index, layer in enumerate(self.layers):
            x, present = layer(
                x, distance, -1e4 * (chorus < 0), None if past is None else past[index]
            )
            presents.append(present)
        return x, presents

    def forward(
        self, features: Tensor, distance: Tensor, chorus: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits, and [layer, batch, step, keys and values] to pass as `past` in live play."""
        x, presents = self.trunk(features, distance, chorus, past)
        logits, present = self.heads(
            features, x, distance, chorus, None if past is None else past[-1]
        )
        return logits, torch.stack([*presents, present])
