"""The colouring network: from plain triads to chords with sevenths, suspensions and bass notes.

Its inputs and outputs count from the root of the triad that it is given. It may move the root,
but only to a chord that holds the whole triad, as G7 holds B diminished.
"""

import numpy as np

from sideman.models.chords.attention import tag_steps
from sideman.models.chords.triads import QUALITY_COUNT, chord_of, triad_of
from sideman.models.chords.tune import Tune
from sideman.models.odds import softmax
from sideman.music.chords import Chord, parse_label

TONE_LOGITS, ROOT_LOGITS, BASS_LOGITS = slice(0, 12), slice(12, 24), slice(24, 36)
# By the triad on C that they colour; the plain one comes first.
_PALETTES = (
    "C C:7 C:maj7 C:maj6 C:maj(9) C:sus2 C:sus4 C:sus4(b7) C:9 C:maj9 C:aug A:min7",
    "C:min C:min7 C:min6 C:min(9) C:min9 Ab:maj7 A:hdim7",
    "C:dim C:hdim7 C:dim7 Ab:7",
)
_CHORDS = [chord for row in _PALETTES for text in row.split() if (chord := parse_label(text))]
_COLOURS = np.repeat(range(QUALITY_COUNT), [len(row.split()) for row in _PALETTES])
_TONES = np.array([np.isin(range(12), list(chord.pitch_classes)) for chord in _CHORDS])
_ROOTS = np.array([chord.root for chord in _CHORDS])
_PLAIN = np.array([chord == chord_of(triad_of(chord)) for chord in _CHORDS])
# Log-odds given to any colour at settings 0, 0.5 and 1, and the share of coloured chords asked for.
_SETTINGS, _BONUSES, _RICHNESS = (0, 0.1, 0.5, 1), (-99, -1, 0.6, 2.5), (0, 0.05, 0.3, 0.85)
_UNHEARD_OF = 1e-6


def colouring_features(
    tune: Tune, starts: np.ndarray, triads: np.ndarray, richness: float
) -> np.ndarray:
    """A row for each chord, which begins at the pulse in `starts` and lasts until the next."""
    lengths = np.diff(starts, append=len(tune.grid))
    roots = triads % 12
    turn = (np.arange(12) + roots[:, None]) % 12
    chroma = np.add.reduceat(tune.roll.chroma, starts) / lengths[:, None]
    heard = [np.sqrt(chroma), tune.roll.chroma[starts], np.sqrt(tune.views.histogram[starts])]
    columns = [np.take_along_axis(rows, turn, axis=1) for rows in heard]
    for shift in (0, 1, -1):
        neighbour = np.roll(triads, shift)
        step = neighbour - roots if shift else roots - tune.views.scale[starts]
        columns += [np.eye(12)[step % 12], np.eye(QUALITY_COUNT)[neighbour // 12]]
    bars = np.log2(lengths / tune.grid.count[starts]).clip(-2, 2) / 2
    columns.append(
        np.column_stack([bars, tune.grid.place[starts] == 0, np.full(len(bars), richness)])
    )
    return np.concatenate(columns, axis=1, dtype=np.float32)


def coloured(tune: Tune, starts: np.ndarray, triads: np.ndarray, colour: float) -> list[Chord]:
    """A chord for each triad. `colour` runs from 0, triads in root position, to 1."""
    logits, rows, bonus = _heard(tune, starts, triads, colour)
    return [chord.transposed(tune.origin) for chord in choose_colours(logits, rows, triads, bonus)]


def shades(tune: Tune, path: np.ndarray, pulse: int, colour: float) -> list[tuple[Chord, float]]:
    """The chords that the triad at `pulse` of the `path` may become, with their probabilities."""
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    logits, rows, bonus = _heard(tune, starts, path[starts], colour)
    odds = softmax(_scores(logits, rows, path[starts], bonus))[(starts <= pulse).sum() - 1]
    root = int(path[pulse]) + tune.origin
    return [
        (chord.transposed(root), chance)
        for chord, chance in zip(_CHORDS, odds.tolist(), strict=True)
        if chance > _UNHEARD_OF
    ]


def choose_colours(
    logits: np.ndarray, rows: np.ndarray, triads: np.ndarray, bonus: float
) -> list[Chord]:
    """The likeliest chords under the network's `logits` for the feature `rows`."""
    choices = _scores(logits, rows, triads, bonus).argmax(1)
    basses = np.log(softmax(logits[:, BASS_LOGITS]) + 1e-9) + min(bonus, 0.6)
    basses[range(len(choices)), _ROOTS[choices]] -= min(bonus, 0.6)
    basses = np.where(_TONES[choices], basses, -np.inf).argmax(1)
    return [
        Chord((chord.root + triad) % 12, chord.intervals, (bass - chord.root) % 12)
        for triad, choice, bass in zip(triads.tolist(), choices, basses.tolist(), strict=True)
        for chord in [_CHORDS[choice]]
    ]


def _heard(
    tune: Tune, starts: np.ndarray, triads: np.ndarray, colour: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """The network's logits, its feature rows, and the bonus that the setting gives any colour."""
    rows = colouring_features(tune, starts, triads, float(np.interp(colour, _SETTINGS, _RICHNESS)))
    return tag_steps("colouring", rows), rows, float(np.interp(colour, _SETTINGS, _BONUSES))


def _scores(logits: np.ndarray, rows: np.ndarray, triads: np.ndarray, bonus: float) -> np.ndarray:
    """[chord, entry of the palettes]: log-odds, where the entry colours that chord's triad."""
    scores = logits[:, TONE_LOGITS] @ _TONES.T + logits[:, ROOT_LOGITS][:, _ROOTS] + bonus * ~_PLAIN
    # An added note must not lie a semitone from one that the tune dwells on.
    dwelt = rows[:, :12] ** 2 > 0.2
    added = _TONES & ~_TONES[_PLAIN][_COLOURS]
    scores -= 4 * ((np.roll(dwelt, 1, axis=1) | np.roll(dwelt, -1, axis=1)) @ added.T)
    # Nor should it leave the tune's scale, unless to lead down a fifth, as C7 does to F.
    leading = (np.roll(triads, -1) - triads) % 12 == 5
    scores -= np.where(leading, 1.5, 6)[:, None] * ((rows[:, 24:36] < 0.08) @ added.T)
    return np.where(triads[:, None] // 12 == _COLOURS, scores, -np.inf)
