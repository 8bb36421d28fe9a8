"""The Chord Melody Dataset: scanned lead sheets in 4/4.

Their chords are placed by order, two to a bar, because the scans' offsets are unreliable; so the
general MusicXML reader would put them in the wrong places.
"""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from scripts.chords.corpora.lead_sheet import LeadSheet, key_of
from sideman.music.chords import QUALITIES, Chord, ChordSpan, merged
from sideman.music.keys import pitch_class
from sideman.music.melody import Melody, top_line
from sideman.music.notes import Note

_KINDS = {
    "major": "maj",
    "minor": "min",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "min7",
    "diminished": "dim",
    "diminished-seventh": "dim7",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
}


def written_pitch(note: ElementTree.Element) -> int | None:
    if not (step := note.findtext("pitch/step")):
        return None
    octave, alter = int(note.findtext("pitch/octave", "4")), note.findtext("pitch/alter", "0")
    return 12 * (octave + 1) + pitch_class(step) + round(float(alter))


def read(data: Path) -> Iterator[LeadSheet]:
    for path in sorted(data.glob("chord-melody/*/*.xml")):
        score = ElementTree.parse(path)
        divisions = int(score.findtext(".//divisions", "1"))
        notes: list[Note] = []
        chords = []
        for index, measure in enumerate(score.iterfind(".//measure")):
            at = 4.0 * index
            symbols = measure.findall("harmony")
            for place, symbol in enumerate(symbols):
                root = pitch_class(symbol.findtext("root/root-step", "C"))
                root += int(symbol.findtext("root/root-alter", "0"))
                chord = Chord(root % 12, QUALITIES[_KINDS[symbol.findtext("kind", "major")]])
                share = 4 / len(symbols)
                chords.append(ChordSpan(at + place * share, at + (place + 1) * share, chord))
            for note in measure.findall("note"):
                if note.find("chord") is not None or at >= 4 * index + 4:
                    continue
                end = at + int(note.findtext("duration", "0")) / divisions
                pitch = written_pitch(note)
                if (
                    notes
                    and pitch == notes[-1].pitch
                    and note.find("tie[@type='stop']") is not None
                ):
                    notes[-1] = notes[-1]._replace(end=end)
                elif pitch:
                    notes.append(Note(at, end, pitch))
                at = end
        if notes and chords:
            name, melody = path.parent.name, Melody(top_line(notes))
            yield LeadSheet("standards", name, name, melody, merged(chords), key_of(notes, chords))
