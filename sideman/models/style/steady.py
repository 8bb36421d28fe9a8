"""The style of live playing, held steady enough for a band to follow."""

import math

from sideman.models.style.passages import excerpt
from sideman.models.style.taggers import Tagger
from sideman.models.style.tagging import tag
from sideman.models.style.windows import PASSAGE_S
from sideman.music.performance import Performance

# How long a style must be heard without a break before it is taken up, or replaces another.
FIRST_S = 3.0
CHANGE_S = 12.0
# A groove that has just come in stays for some phrases, whatever is played.
STAY_S = 30.0


class SteadyTagger:
    """`style` is None until one is clear, and then lasts through rests and doubt."""

    def __init__(self, tagger: Tagger | None = None) -> None:
        self.style: str | None = None
        self._tagger = tagger
        self._changed_s = -math.inf
        self._rival: str | None = None
        self._rival_since_s = 0.0

    def update(self, performance: Performance, now_s: float) -> str | None:
        """Call every few seconds, with the notes of the last 15 s or more.

        The clock must only go forward. A call takes milliseconds: keep it off a port's thread.
        """
        heard = tag(excerpt(performance, now_s - PASSAGE_S, now_s), self._tagger).known
        if heard != self._rival:
            self._rival, self._rival_since_s = heard, now_s
        lasted = now_s - self._rival_since_s >= (CHANGE_S if self.style else FIRST_S)
        if heard not in (None, self.style) and lasted and now_s - self._changed_s >= STAY_S:
            self.style, self._changed_s = heard, now_s
        return self.style
