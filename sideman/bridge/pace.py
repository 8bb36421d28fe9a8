"""Finding the steady beat behind MIDI clock ticks that arrive early, late and in bunches."""

import math
from statistics import median

from sideman.bridge.midi import TICKS_PER_BEAT

SLOWEST_BPM, FASTEST_BPM = 20, 400
_SHORTEST_S, _LONGEST_S = (60 / bpm / TICKS_PER_BEAT for bpm in (FASTEST_BPM, SLOWEST_BPM))
# The fit remembers about a beat: enough to average jitter away, and still keep up with a ramp.
_MEMORY_TICKS = 24
_SETTLED_TICKS = 6
_STRAYS_TO_BELIEVE = 4


class Pace:
    """A running least-squares line through the ticks (an alpha-beta filter).

    `tick_s` is when the last tick should have come, and `heard_s` when it did.
    """

    def __init__(self) -> None:
        self.period_s = 0.5 / TICKS_PER_BEAT
        self.tick_s = self.heard_s = -math.inf
        self._count = 0
        self._jitter_s = 0.001
        self._strays_s: list[float] = []

    @property
    def lost_s(self) -> float:
        """When silence will mean that the clock has gone."""
        return self.heard_s + max(0.3, 6 * self.period_s)

    @property
    def is_settled(self) -> bool:
        return self._count >= _SETTLED_TICKS

    def hear(self, now: float, afresh: bool = False) -> None:
        """`afresh`: the transport has just moved, so this tick owes nothing to the last."""
        if now >= self.lost_s:
            self._restart(now, 1)
        elif afresh:
            self._restart(now, min(self._count, _SETTLED_TICKS))
        else:
            self.tick_s += self.period_s
            self._correct(now)
        self.period_s = min(max(self.period_s, _SHORTEST_S), _LONGEST_S)
        self.heard_s = now

    def _restart(self, now: float, count: int) -> None:
        self.tick_s, self._count, self._strays_s = now, count, []

    def _correct(self, now: float) -> None:
        error_s = now - self.tick_s
        tolerance_s = 0.001 + 3 * self._jitter_s
        self._jitter_s += (min(abs(error_s), tolerance_s) - self._jitter_s) / _MEMORY_TICKS
        if self.is_settled and abs(error_s) > tolerance_s:
            self._doubt(now, error_s)
            return
        self._strays_s.clear()
        count = self._count = min(self._count + 1, _MEMORY_TICKS)
        self.tick_s += error_s * 2 * (2 * count - 1) / (count * (count + 1))
        self.period_s += error_s * 6 / (count * (count + 1))

    def _doubt(self, now: float, error_s: float) -> None:
        """Ticks that were held up catch up again. A new tempo goes on being wrong."""
        strays = self._strays_s = [*self._strays_s, error_s][-_STRAYS_TO_BELIEVE:]
        if len(strays) == _STRAYS_TO_BELIEVE and min(strays) * max(strays) > 0:
            drift_s = median(strays[i + 1] - strays[i] for i in range(len(strays) - 1))
            if error_s < 0 or now - self.heard_s > self.period_s / 2 > -drift_s:
                self.period_s += drift_s
                self._restart(now, _STRAYS_TO_BELIEVE)
