"""Noticing that our own output is coming back in, and cancelling it.

Repeats alone never prove a loop, since an arpeggiator makes them too. They only make us send a
probe, a controller that nothing listens to, and see whether it returns.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from sideman.bridge import midi
from sideman.bridge.events import Echoed, Emit, Gate, Notice, Port, Send

# Controller 119 is undefined. A DAW may change the channel, so that is never compared.
PROBES: dict[Port, bytes] = {"thru": midi.control(15, 119, 83), "band": midi.control(15, 119, 77)}
_ECHO_S = 0.5
_DRAIN_S = 0.15
_REPROBE_S = 2.0
_TRUST_S = 30.0
# A loop is proved this soon after its first echo, even by a slow click.
_PROOF_S = 4.0
# How much later than the probe an echo may come back. No finger repeats a note so fast.
_JITTER_S = 0.05
_RESTRIKES, _REPEATS_A_SECOND, _BAND_ECHOES = 4, 150, 3


def _bare(message: bytes) -> bytes:
    """What survives a trip through a DAW."""
    if midi.is_note_off(message):
        return midi.note_off(0, message[1])
    return bytes((midi.kind(message), *message[1:]))


def is_probe(message: Sequence[int], port: Port) -> bool:
    return message[0] & 0xF0 == midi.CONTROL and bytes(message[1:]) == PROBES[port][1:]


class _Heard(NamedTuple):
    """If it is like something that we had sent: by which `port`, and how long before."""

    at_s: float
    message: bytes
    port: Port | None = None
    lag_s: float = math.inf


class _Outgoing:
    """What has lately left by one port, and has not come back."""

    def __init__(self) -> None:
        self._sent_s: defaultdict[bytes, deque[float]] = defaultdict(deque)
        self._in_order: deque[tuple[float, bytes]] = deque()

    def add(self, message: bytes, at_s: float) -> None:
        self._in_order.append((at_s, bare := _bare(message)))
        self._sent_s[bare].append(at_s)

    def claim(self, message: bytes, now: float) -> float | None:
        """How long ago the first like it left, which is then no longer awaited."""
        self.forget(now - _ECHO_S)
        times_s = self._sent_s.get(_bare(message))
        return now - times_s.popleft() if times_s and times_s[0] <= now else None

    def forget(self, before_s: float) -> None:
        while self._in_order and self._in_order[0][0] < before_s:
            times_s = self._sent_s[bare := self._in_order.popleft()[1]]
            if times_s and times_s[0] < before_s:
                times_s.popleft()
            if not times_s:
                del self._sent_s[bare]


class Feedback:
    """While any port loops, the gate is shut and the engine forwards all that is no echo."""

    def __init__(self, emit: Emit) -> None:
        self.looping: set[Port] = set()
        self._emit = emit
        self._probed_s: dict[Port, float] = dict.fromkeys(PROBES, -math.inf)
        self._unanswered: set[Port] = set()
        self._outgoing = {port: _Outgoing() for port in PROBES}
        self._longest_lag_s = dict.fromkeys(PROBES, 0.0)
        # All that came within the time of a proof, and what the player held before that.
        self._heard: deque[_Heard] = deque()
        self._hands = midi.Held()
        self._band_echoes_s: deque[float] = deque([-math.inf] * _BAND_ECHOES, maxlen=_BAND_ECHOES)
        self._strikes: dict[tuple[int, int], tuple[float, int]] = {}
        self._repeats: Counter[bytes] = Counter()
        self._counted_since_s = -math.inf
        self._drained_s: float | None = None

    def sent(self, send: Send, now: float, wait_s: float = 0.0) -> None:
        if send.message == PROBES[send.port] and send.port in self._unanswered:
            self._probed_s[send.port] = now + wait_s
        elif send.message[0] < midi.SYSEX:
            self._outgoing[send.port].forget(now - _ECHO_S)
            self._outgoing[send.port].add(send.message, now + wait_s)

    def is_echo(self, message: bytes, now: float) -> bool:
        """Hear a channel message, and say whether it is one of our own."""
        for port in PROBES:
            if is_probe(message, port):
                if port in self._unanswered:
                    self._confirm(port, now)
                return True
        heard = self._trace(message, now)
        if not self._is_ours(heard):
            self._heard.append(heard)
        while self._heard and self._heard[0].at_s < now - _PROOF_S:
            self._hands.hear(self._heard.popleft().message, now)
        if heard.port in self.looping:
            return True
        self._watch(heard)
        return False

    def hands(self) -> midi.Held:
        """The keys and pedals that the player is holding, as against our echoes."""
        hands = deepcopy(self._hands)
        for heard in self._heard:
            hands.hear(heard.message, heard.at_s)
        return hands

    def next_deadline(self) -> float:
        if self._drained_s is not None:
            return self._drained_s
        return min((self._probed_s[port] + _REPROBE_S for port in self.looping), default=math.inf)

    def advance(self, now: float) -> bool:
        """True when a loop has come or gone, and note-offs may have been lost with its echoes."""
        if now < self.next_deadline():
            return False
        if self._drained_s is not None:
            self._drained_s = None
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
        # Whatever left before the probe has come back before it, or never will.
        self._outgoing[port].forget(self._probed_s[port])
        self._longest_lag_s[port] = now - self._probed_s[port] + _JITTER_S
        if port not in self.looping:
            self.looping.add(port)
            self._drained_s = now + _DRAIN_S
            for heard in filter(self._is_ours, self._heard):
                self._emit(Echoed(heard.at_s, heard.message))
            self._heard = deque(heard for heard in self._heard if not self._is_ours(heard))
            self._emit(Gate(open=False))
            self._emit(
                Notice(
                    f"Feedback loop: sideman {port} comes back into sideman in, so its echoes are "
                    "being dropped. In your DAW, set the input of the track that feeds sideman to "
                    "your keyboard, not to all ports."
                )
            )

    def _trace(self, message: bytes, now: float) -> _Heard:
        order: tuple[Port, ...] = ("thru", "band") if "thru" in self.looping else ("band", "thru")
        for port in order:
            if (lag_s := self._outgoing[port].claim(message, now)) is not None:
                return _Heard(now, message, port, lag_s)
        return _Heard(now, message)

    def _is_ours(self, heard: _Heard) -> bool:
        return heard.port in self.looping and heard.lag_s <= self._longest_lag_s[heard.port]

    def _watch(self, heard: _Heard) -> None:
        now, message = heard[:2]
        if now - self._counted_since_s > 1:
            self._repeats.clear()
            self._counted_since_s = now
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
            if heard.port == "band":
                self._band_echoes_s.append(now)
                if now - self._band_echoes_s[0] < _PROOF_S - _ECHO_S:
                    self._suspect("band", now)
        if strikes >= _RESTRIKES or self._repeats[message] >= _REPEATS_A_SECOND:
            self._suspect("thru", now)

    def _suspect(self, port: Port, now: float) -> None:
        if port not in self.looping and now - self._probed_s[port] > _TRUST_S:
            self._probe(port, now)

    def _probe(self, port: Port, now: float) -> None:
        self._probed_s[port] = now
        self._unanswered.add(port)
        self._emit(Send(port, PROBES[port]))
