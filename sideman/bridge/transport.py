"""Where the music is: by the DAW's clock and transport if they come, else by our own."""

import math

from sideman.bridge import midi
from sideman.bridge.midi import TICKS_PER_BEAT
from sideman.bridge.pace import Pace

_TICKS_PER_SIXTEENTH = 6
# A DAW whose clock has been silent for this long, with no Stop, has gone.
_ABSENCE_S = 5.0
# A DAW that stops, locates and goes on within this time is turning a loop.
TURN_S = 0.12


class Transport:
    """`run` numbers each unbroken stretch of motion, and is None at rest.

    `daw_leads` from the DAW's first transport message until we start by ourselves. Clock with no
    transport gives only the tempo, since it may tick while the DAW stands still.
    """

    def __init__(self, bpm: float) -> None:
        self.run: int | None = None
        self.daw_leads = False
        self._runs = 0
        self._pace = Pace()
        self._daw_rolls = False
        self._daw_runs = False
        self._sitting_out = False
        self._daw_tick = 0
        self._last_daw_position = 0.0
        self._waiting_since_s = self._stopped_s = -math.inf
        self._beat_s = 60 / bpm
        self._anchor, self._anchor_s = 0.0, 0.0
        self._locked = False

    @property
    def bpm(self) -> float:
        return 60 / self._beat_s

    @property
    def is_daws(self) -> bool:
        """Whether the DAW began the present run."""
        return self.run is not None and self._daw_runs

    @property
    def cued_at(self) -> float | None:
        """Where the DAW's next tick will set us going, if it will."""
        cued = self._daw_rolls and self.run is None and not self._sitting_out
        return self._daw_tick / TICKS_PER_BEAT if cued else None

    def daw_ticks(self, now: float) -> bool:
        """Whether clock is arriving, and so sets the tempo."""
        return now < self._pace.lost_s

    def position(self, now: float) -> float:
        """At rest, where the last run ended."""
        return self._anchor if self.run is None else self.coasting(now)

    def coasting(self, now: float) -> float:
        """As `position`, but as if the last run had gone on."""
        return self._anchor + (now - self._anchor_s) / self._beat_s

    def next_tick(self, now: float) -> float:
        """The position of the first tick that has not come."""
        if self._daw_runs:
            return self._last_daw_position + 1 / TICKS_PER_BEAT
        return self.position(now)

    def time_of(self, position: float) -> float:
        return self._anchor_s + (position - self._anchor) * self._beat_s

    def start(self, position: float, now: float) -> None:
        self.daw_leads = self._daw_rolls = False
        self._begin(position, now, daws=False)

    def stop(self, now: float) -> None:
        if self.run is not None:
            self._anchor, self._anchor_s, self.run = self.position(now), now, None

    def sit_out(self, now: float) -> None:
        """Stop. A rolling DAW's ticks are still counted, until it starts again or we rejoin."""
        self.stop(now)
        self._sitting_out = self._daw_rolls

    def rejoin(self) -> bool:
        """Whether the DAW is rolling, in which case its next tick takes us along."""
        self._sitting_out = False
        return self._daw_rolls

    def set_tempo(self, bpm: float, now: float) -> None:
        if not self.daw_ticks(now):
            self._anchor, self._anchor_s = self.position(now), now
            self._beat_s = 60 / bpm

    def forget_daw(self, now: float) -> None:
        if self.is_daws:
            self.stop(now)
        self.daw_leads = self._daw_rolls = self._locked = False
        self._pace = Pace()

    def hear(self, message: bytes, now: float) -> None:
        """A clock or transport message. Motion begins on the tick after Start or Continue."""
        status = message[0]
        if status == midi.CLOCK:
            self._tick(now)
            return
        if status == midi.SONG_POSITION:
            tick = (message[1] | message[2] << 7) * _TICKS_PER_SIXTEENTH
            if self.is_daws and tick != self._daw_tick:
                self.stop(now)
            self._daw_tick = tick
        elif status != midi.CONTINUE or not self.is_daws:
            self.stop(now)
            self.daw_leads, self._daw_rolls = True, status != midi.STOP
            # Some DAWs turn a loop with Stop and Continue, which must not bring the band back.
            self._sitting_out &= status == midi.STOP or now - self._stopped_s < TURN_S
            if status == midi.STOP:
                self._stopped_s = now
            elif status == midi.START:
                self._daw_tick = 0
        self._waiting_since_s = now

    def next_deadline(self) -> float:
        if self.is_daws:
            return self._pace.lost_s
        return self._waiting_since_s + _ABSENCE_S if self._daw_rolls else math.inf

    def advance(self, now: float) -> None:
        """Pause if the DAW's clock has dried up, and stop waiting for it in the end."""
        if now < self.next_deadline():
            return
        if self.is_daws:
            self.stop(self._pace.heard_s)
            self._waiting_since_s = now
        else:
            self.forget_daw(now)

    def _begin(self, position: float, now: float, daws: bool) -> None:
        self._runs += 1
        self.run, self._daw_runs, self._locked = self._runs, daws, daws
        self._anchor, self._anchor_s = position, now

    def _tick(self, now: float) -> None:
        cued_at = self.cued_at
        self._waiting_since_s = now
        self._locked &= self.daw_ticks(now) or self.is_daws
        self._pace.hear(now, afresh=cued_at is not None)
        if cued_at is not None:
            self._begin(cued_at, now, daws=True)
        elif self.run is not None and self._locked:
            self._anchor = round(self._anchor * TICKS_PER_BEAT + 1) / TICKS_PER_BEAT
        elif self.run is not None and self._pace.is_settled:
            self._anchor = round(self.position(now) * TICKS_PER_BEAT) / TICKS_PER_BEAT
            self._locked = True
        elif self.run is not None:
            return
        if self.is_daws:
            self._last_daw_position = self._anchor
        self._daw_tick += self._daw_rolls
        self._anchor_s, self._beat_s = self._pace.tick_s, self._pace.period_s * TICKS_PER_BEAT
