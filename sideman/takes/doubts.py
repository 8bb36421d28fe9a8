"""Hearing a recording better by knowing the written music, without putting its mistakes right.

The music only settles doubts. A note that was heard clearly always stays, and a written note is
never added unless there was some sign of it in the sound and no wrong note in its place.
"""

import base64
import zlib

import numpy as np

from sideman.errors import SidemanError
from sideman.models.transcription.heard import LIKELY, Heard
from sideman.music.performance import Performance
from sideman.takes.comparison import SAME_PIECE, compare
from sideman.takes.reference import Reference

# The chance that an unwritten note needs, and that from which nothing is doubted: a written
# note's harmonic is the commonest false note.
_UNWRITTEN, CLEAR = 0.75, 0.9
_HARMONICS = (-12, 12, 19, 24, 28, 31, 36)
_TOGETHER_S, _NEAR_DUE_S = 0.06, 0.12


def with_reference(heard: Heard, reference: Reference) -> Performance:
    chosen = heard.chance >= LIKELY
    if not chosen.any() or (first := compare(heard.notes, reference)).fit < SAME_PIECE:
        return heard.notes
    onset_s, _, pitch, _, chance = heard.rows.T
    likely = np.flatnonzero(chosen)
    # The pitch that each likely note stands for in the music; far off for an extra one.
    meant = np.array([note.reference_pitch or -128 for note in first.notes()])
    for index in likely[~first.alignment.correct[first.folded_into]]:
        together = meant[_around(heard.notes.onset_s, onset_s[index], _TOGETHER_S)]
        harmonic = np.isin(pitch[index] - together, _HARMONICS).any()
        chosen[index] = chance[index] >= (CLEAR if harmonic else _UNWRITTEN)
    for missed in compare(heard.only(chosen), reference).missed_notes():
        near = _around(onset_s, missed.due_s, _NEAR_DUE_S)
        signs = chance[near] * (pitch[near] == missed.pitch) * ~chosen[near]
        if signs.any():
            chosen[near.start + signs.argmax()] = True
    return heard.only(chosen)


def _around(onset_s: np.ndarray, at_s: float, within_s: float) -> slice:
    return slice(*np.searchsorted(onset_s, (at_s - within_s, at_s + within_s)))


def pack_doubts(heard: Heard) -> str:
    """What a MIDI file can't hold, for the sidecar: the rows that a reference could settle."""
    rows = heard.rows[heard.chance < CLEAR].astype("<f4")
    return base64.b64encode(zlib.compress(rows.tobytes())).decode()


def with_doubts(notes: Performance, packed: str) -> Heard:
    """The notes of a take's MIDI file, and its doubts, as they were first heard."""
    try:
        doubts = np.frombuffer(zlib.decompress(base64.b64decode(packed)), "<f4").reshape(-1, 5)
    except (ValueError, zlib.error) as error:
        raise SidemanError("the take's JSON file is damaged; import the recording again") from error
    columns = (notes.onset_s, notes.end_s, notes.pitch, notes.velocity, np.ones(len(notes)))
    rows, unsaved = np.column_stack(columns), doubts[:, 4] < LIKELY
    for onset_s, _, pitch, _, chance in doubts[~unsaved]:
        near = _around(notes.onset_s, onset_s, 0.01)
        rows[near][notes.pitch[near] == pitch, 4] = chance
    rows = np.vstack([rows, doubts[unsaved]])
    return Heard(rows[np.argsort(rows[:, 0], kind="stable")])
