"""POP909: melodies, chords and phrases on a grid (Dai et al.), and the pianists' own parts."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import fmean

import numpy as np

from scripts.chords.corpora.lead_sheet import LeadSheet, chord_or_none, key_of
from sideman.music.chords import ChordSpan, merged
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.notes import Note
from sideman.music.reading import read_piece
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap


def _songs(folder: Path) -> list[Path]:
    """Ids that end in 1 are the test set."""
    return [song for song in sorted((folder / "POP909").glob("[0-9]*")) if song.name[-1] != "1"]


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def read(data: Path) -> Iterator[LeadSheet]:
    for song in _songs(data / "pop909-phrases"):
        rows = [(int(pitch), int(length) / 4) for pitch, length in _rows(song / "melody.txt")]
        ends = accumulate(length for _, length in rows)
        notes = [Note(b - n, b, pitch) for (pitch, n), b in zip(rows, ends, strict=True) if pitch]
        labels = [(row[0], int(row[-1])) for row in _rows(song / "finalized_chord.txt")]
        ends = accumulate(length for _, length in labels)
        chords = merged(
            ChordSpan(end - length, end, chord_or_none(label))
            for (label, length), end in zip(labels, ends, strict=True)
        )
        keys = _rows(song / "analyzed_key.txt")
        tempo = TempoMap.constant(float((song / "tempo.txt").read_text()))
        sections = _sections((song / "human_label1.txt").read_text(), notes)
        yield LeadSheet(
            corpus="pop909",
            name=song.name,
            group=song.name,
            melody=Melody(tuple(notes), tempo, sections=sections),
            chords=chords,
            keys=key_of(notes, chords) if len(keys) == 0 else _only_key(keys),
        )


def _only_key(rows: list[list[str]]) -> tuple[tuple[float, Key], ...]:
    """Where a song lists several keys, it doesn't say where they begin."""
    return ((0.0, Key.parse(rows[0][0])),) if len(rows) == 1 else ()


def _sections(phrases: str, notes: list[Note]) -> tuple[Section, ...]:
    """The corpus letters its phrases. By rule, the high and often repeated ones are the chorus."""
    lettered, start = [], 0.0
    for letter, bars in re.findall(r"([A-Za-z])(\d+)", phrases):
        lettered.append(Section(start, start + 4 * int(bars), letter))
        start = lettered[-1].end
    lift = {}
    for letter in {name for *_, name in lettered if name.isupper() and name != "X"}:
        spans = [span for span in lettered if span.name == letter]
        pitches = [n.pitch for n in notes if any(a <= n.start < b for a, b, _ in spans)]
        if pitches:
            lift[letter] = fmean(pitches) + np.log2(len(spans)) + 3 * spans[-1].end / start
    names = {
        letter: "chorus" if len(lift) > 1 and height > max(lift.values()) - 1 else "verse"
        for letter, height in lift.items()
    }
    return tuple(
        Section(a, b, names.get(name, "bridge" if name.isupper() else "interlude"))
        for a, b, name in lettered
    )


def read_accompanied(data: Path) -> Iterator[tuple[LeadSheet, list[Note]]]:
    """Each song with its PIANO track, moved from seconds on to the annotated beats."""
    for song in _songs(data / "pop909"):
        piece = read_piece(song / f"{song.name}.mid")
        beats = np.loadtxt(song / "beat_midi.txt")
        count = np.arange(len(beats)) + -beats[:, 2].argmax() % 4
        parts = {}
        for track in piece.tracks:
            seconds = piece.tempo.seconds_at([note[:2] for note in track.notes])
            times = np.interp(seconds, beats[:, 0], count).tolist()
            parts[track.name] = [
                Note(*at, n.pitch) for at, n in zip(times, track.notes, strict=True)
            ]
        chords = merged(
            ChordSpan(
                *np.interp([float(a), float(b)], beats[:, 0], count).round(), chord_or_none(c)
            )
            for a, b, c in _rows(song / "chord_midi.txt")
        )
        melody = Melody(tuple(parts["MELODY"]))
        yield LeadSheet("pop909", song.name, song.name, melody, chords, ()), parts["PIANO"]
