"""Noticing that our own output is coming back in, and cancelling it.

Repeats alone never prove a loop, since an arpeggiator makes them too. They only make us send a
probe, a controller that nothing listens to, and see whether it returns.
"""

import math
from collections import Counter, deque

from sideman.bridge import midi
from sideman.bridge.events import Emit, Gate, Notice, Port, Send

# Controller 119 is undefined. A DAW may change the channel, so that is never compared.
PROBES: dict[Port, bytes] = {"thru": midi.control(15, 119, 83), "band": midi.control(15, 119, 77)}
_ECHO_S = 0.5
_DRAIN_S = 0.15
_REPROBE_S = 2.0
_TRUST_S = 30.0
_RESTRIKES, _REPEATS_A_SECOND, _BAND_ECHOES = 4, 150, 3


def _bare(message: bytes) -> bytes:
    """What survives a trip through a DAW."""
    if midi.is_note_off(message):
        return midi.note_off(0, message[1])
    return bytes((midi.kind(message), *message[1:]))


class Feedback:
    """While any port loops, the gate is shut and the engine forwards all that is no echo."""

    def __init__(self, emit: Emit) -> None:
        self.looping: set[Port] = set()
        self._emit = emit
        self._probed_s: dict[Port, float] = dict.fromkeys(PROBES, -math.inf)
        self._unanswered: set[Port] = set()
        self._expected: deque[tuple[float, bytes]] = deque(maxlen=512)
        self._band_notes: deque[tuple[float, bytes]] = deque(maxlen=16)
        self._band_echoes = 0
        self._strikes: dict[tuple[int, int], tuple[float, int]] = {}
        self._repeats: Counter[bytes] = Counter()
        self._counted_since_s = -math.inf
        self._deaf_until_s: float | None = None

    def sent(self, send: Send, now: float) -> None:
        if send.message[0] >= midi.SYSEX or send.message in PROBES.values():
            return
        if send.port in self.looping:
            self._expected.append((now, _bare(send.message)))
        elif send.port == "band" and midi.is_note_on(send.message):
            self._band_notes.append((now, _bare(send.message)))

    def is_echo(self, message: bytes, now: float) -> bool:
        """Hear a channel message, and say whether it is one of our own."""
        for port, probe in PROBES.items():
            if message[1:] == probe[1:] and midi.kind(message) == midi.CONTROL:
                if port in self._unanswered:
                    self._confirm(port, now)
                return True
        if self._deaf_until_s is not None or (self.looping and self._was_expected(message, now)):
            return True
        self._watch(message, now)
        return False

    def next_deadline(self) -> float:
        if self._deaf_until_s is not None:
            return self._deaf_until_s
        return min((self._probed_s[port] + _REPROBE_S for port in self.looping), default=math.inf)

    def advance(self, now: float) -> bool:
        """True when a loop has come or gone, and note-offs may have been lost with its echoes."""
        if now < self.next_deadline():
            return False
        if self._deaf_until_s is not None:
            self._deaf_until_s = None
            return True
        due = {port for port in self.looping if now >= self._probed_s[port] + _REPROBE_S}
        mended = due & self._unanswered
        self.looping -= mended
        for port in due - mended:
            self._probe(port, now)
        for port in mended:
            self._probed_s[port] = -math.inf
            self._emit(Notice(f"The feedback loop from sideman {port} has gone."))
        if mended and not self.looping:
            self._emit(Gate(open=True))
        return bool(mended)

    def _confirm(self, port: Port, now: float) -> None:
        self._unanswered.remove(port)
        if port not in self.looping:
            self.looping.add(port)
            # What is already going round has to die out before echoes can be told apart.
            self._deaf_until_s = now + _DRAIN_S
            self._emit(Gate(open=False))
            self._emit(
                Notice(
                    f"Feedback loop: sideman {port} comes back into sideman in, so its echoes are "
                    "being dropped. In your DAW, set the input of the track that feeds sideman to "
                    "your keyboard, not to all ports."
                )
            )

    def _was_expected(self, message: bytes, now: float) -> bool:
        while self._expected and now - self._expected[0][0] > _ECHO_S:
            self._expected.popleft()
        bare = _bare(message)
        match = next((entry for entry in self._expected if entry[1] == bare), None)
        if match:
            self._expected.remove(match)
        return match is not None

    def _watch(self, message: bytes, now: float) -> None:
        if now - self._counted_since_s > 1:
            self._repeats.clear()
            self._counted_since_s, self._band_echoes = now, 0
        self._repeats[message] += 1
        strikes = 0
        if midi.is_note_off(message):
            self._strikes.pop((midi.channel(message), message[1]), None)
        elif midi.is_note_on(message):
            # No finger strikes a key again without lifting it.
            key = midi.channel(message), message[1]
            last_s, strikes = self._strikes.get(key, (now, 0))
            strikes = strikes + 1 if now - last_s < _DRAIN_S else 1
            self._strikes[key] = now, strikes
            bare = _bare(message)
            self._band_echoes += any(
                bare == ours and now - sent_s < _ECHO_S for sent_s, ours in self._band_notes
            )
        if strikes >= _RESTRIKES or self._repeats[message] >= _REPEATS_A_SECOND:
            self._suspect("thru", now)
        if self._band_echoes >= _BAND_ECHOES:
            self._suspect("band", now)

    def _suspect(self, port: Port, now: float) -> None:
        if port not in self.looping and now - self._probed_s[port] > _TRUST_S:
            self._probe(port, now)

    def _probe(self, port: Port, now: float) -> None:
        self._probed_s[port] = now
        self._unanswered.add(port)
        self._emit(Send(port, PROBES[port]))
