"""A short chart that shows a groove off: a verse, a fill, a chorus and the ending."""

import math

from sideman.music.chords import parse_label
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.piece import Piece
from sideman.music.sections import Marker, Section
from sideman.music.tempo import TempoMap
from sideman.music.voicing import Voicing, bass_pitch, choose_keys
from sideman.presets.arranger import arrange
from sideman.presets.groove import Groove

_VERSE = "C | A:min7 | F | D:min7 G"
_CHORUS = "F:maj7 | G | C/3 A:min | D:min7 G:7 | C"


def audition(groove: Groove, meter: Meter | None = None, intensity: float = 0.5) -> Piece:
    """In the groove's own metre unless another is given, and in the middle of its tempo range."""
    meters = MeterMap.constant(meter := meter or groove.meters[0])
    chart = [bar.split() for bar in f"{_VERSE}|{_CHORUS}".split("|")]
    bars = meters.bars(len(chart) * meter.length)
    voicings: list[Voicing] = []
    for bar, labels in zip(bars, chart, strict=True):
        starts = bar.pulses[:: math.ceil(len(bar.pulses) / len(labels))]
        for start, end, text in zip(starts, [*starts[1:], bar.end], labels, strict=False):
            if chord := parse_label(text):
                keys = choose_keys(chord, voicings[-1].keys if voicings else ())
                voicings.append(Voicing(start, end, chord, bass_pitch(chord), keys))
    turn = bars[_VERSE.count("|")].end
    sections = (Section(0, turn, "verse"), Section(turn, bars[-1].end, "chorus"))
    tempo = TempoMap.constant(round(math.sqrt(math.prod(groove.tempo))))
    return Piece(
        arrange(voicings, bars, sections, tempo, groove, intensity=intensity),
        tempo,
        meters,
        markers=tuple(Marker(section.start, section.name.title()) for section in sections),
        key=Key(0),
    )
