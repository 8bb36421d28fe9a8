"""From the probabilities of each passage to one tag, or to a reason for giving none."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sideman.models.style.passages import BARE, SHORT, Passage
from sideman.models.style.taggers import Tagger

UNSURE = "unsure"
UNLIKE = "like none of the styles"
MIXED = "between styles"


class Stretch(NamedTuple):
    start_s: float
    end_s: float
    style: str


@dataclass(frozen=True)
class Tag:
    """`scores` sum to 1, best first. `reason` says why the style is UNSURE, if it is."""

    style: str
    scores: dict[str, float]
    reason: str | None = None
    timeline: tuple[Stretch, ...] = ()

    @property
    def known(self) -> str | None:
        return None if self.style == UNSURE else self.style


def judge(passages: Iterable[Passage], tagger: Tagger) -> Tag:
    spans, rows, bare = [], [], 0
    for passage in passages:
        bare += passage.flaw == BARE
        spans.append((passage.start_s, passage.end_s))
        rows.append(None if passage.frames is None else tagger.probabilities(passage.frames))
    styles = tagger.styles
    heard = [row for row in rows if row is not None]
    # One accompanied bar doesn't give a long melody its style.
    if 2 * len(heard) <= bare:
        return Tag(UNSURE, dict.fromkeys(styles, 1 / len(styles)), BARE if bare else SHORT)
    mean = np.mean(heard, axis=0)
    style = decide(mean, styles, len(heard))
    # What is like none of the styles is no evidence for one over another.
    shares = (mean[:-1] + mean[-1] / len(styles)).tolist()
    scores = dict(sorted(zip(styles, shares, strict=True), key=lambda score: -score[1]))
    reason = None if style != UNSURE else UNLIKE if mean.argmax() == len(styles) else MIXED
    return Tag(style, scores, reason, _timeline(spans, rows, styles) if len(rows) > 1 else ())


def decide(probabilities: np.ndarray, styles: tuple[str, ...], passages: int = 1) -> str:
    """One passage must reach 0.8. A mean of many is steadier, and a clear majority will do."""
    best = int(probabilities[:-1].argmax())
    return styles[best] if probabilities[best] >= 0.55 + 0.25 / passages else UNSURE


def _timeline(
    spans: list[tuple[float, float]], rows: list[np.ndarray | None], styles: tuple[str, ...]
) -> tuple[Stretch, ...]:
    stretches: list[Stretch] = []
    for index, ((start_s, end_s), row) in enumerate(zip(spans, rows, strict=True)):
        style = UNSURE
        if row is not None:
            # The neighbours have a say, so that one odd passage doesn't break a stretch.
            around = [near for near in rows[max(index - 1, 0) : index + 2] if near is not None]
            style = decide(np.mean([row, *around], axis=0), styles, len(around))
        if stretches and stretches[-1].style == style:
            stretches[-1] = stretches[-1]._replace(end_s=end_s)
        else:
            stretches.append(Stretch(start_s, end_s, style))
    return tuple(stretches)
