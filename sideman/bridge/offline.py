"""The live engine played over a written melody, with the models called in this process."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.bridge.advisor import Advisor
from sideman.bridge.conductor import LAST_ASK
from sideman.bridge.engine import Engine
from sideman.bridge.settings import PARTS, Settings
from sideman.music.chords import Chord, ChordSpan, merged
from sideman.music.keys import Key, find_key
from sideman.music.melody import Melody
from sideman.presets.grooves import load_grooves


def follow(melody: Melody, key: Key | None = None) -> tuple[Key, tuple[ChordSpan, ...]]:
    """The key that the band ends up in, and the chords it would play on first hearing `melody`."""
    bpm = melody.tempo.changes[0][1]
    settings = Settings(tempo=bpm, key=key, count_in=0, mute=PARTS)
    engine, advisor = Engine(settings, load_grooves()), Advisor()
    engine.conductor.meters = melody.meters
    # Nobody is watching, so the early questions that let clients show the next chord are left out.
    engine.conductor.asks = (LAST_ASK,)
    changes: dict[float, Chord | None] = {0.0: None}

    def handle(event: ev.Event, now: float) -> None:
        for effect in engine.handle(event, now):
            if isinstance(effect, ev.Predict):
                handle(advisor.answer(effect), now)
            elif isinstance(effect, ev.ChordChanged) and effect.position < melody.end:
                changes[effect.position] = effect.chord

    timed = sorted(_events(melody, settings), key=lambda entry: entry[0])
    times_s = melody.tempo.seconds_at([position for position, _ in timed]).tolist()
    for now, (_, event) in zip(times_s, timed, strict=True):
        while (deadline := engine.next_deadline()) < now:
            handle(ev.Wake(), deadline)
        handle(event, now)
    spans = (ChordSpan(*span, changes[span[0]]) for span in pairwise([*changes, melody.end]))
    return key or engine.conductor.follower.key or find_key(melody.notes), merged(spans)


def _events(melody: Melody, settings: Settings) -> Iterator[tuple[float, ev.Event]]:
    """Each with its position. Of those at one position, the earlier here comes first."""
    for section in melody.sections:
        if section.name in ("verse", "chorus") and section.start == 0:
            yield 0, ev.Act(section.name)
    yield 0, ev.Act("start")
    for section in melody.sections:
        if section.name in ("verse", "chorus") and section.start > 0:
            yield max(0, section.start - 0.5), ev.Act(section.name)
    for start, bpm in melody.tempo.changes[1:]:
        if start < melody.end:
            yield start, ev.Configure(replace(settings, tempo=bpm))
    for note in melody.notes:
        yield note.start, ev.Heard(midi.note_on(0, note.pitch, max(1, note.velocity)))
        yield note.end, ev.Heard(midi.note_off(0, note.pitch))
    yield melody.end, ev.Wake()
