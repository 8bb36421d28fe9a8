from itertools import pairwise

import mir_eval
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sideman.music.chords import QUALITIES, Chord, ChordSpan, label, overlaid, parse_label
from sideman.music.keys import Key
from sideman.music.voicing import LOWEST_CEILING, bass_pitch, choose_keys

chords = st.builds(
    lambda root, quality, added, bass: Chord(root, QUALITIES[quality] | added, bass),
    st.integers(0, 11),
    st.sampled_from(sorted(QUALITIES)),
    st.frozensets(st.sampled_from((9, 10, 13, 14, 15, 17, 18, 20)), max_size=2),
    st.integers(0, 11),
)


@given(chords)
def test_a_label_means_the_same_to_us_and_to_mir_eval(chord):
    assert parse_label(label(chord)) == chord
    root, tones, bass = mir_eval.chord.encode(label(chord), reduce_extended_chords=True)
    assert (root, bass) == (chord.root, chord.inversion)
    assert set((np.flatnonzero(tones) + root) % 12) == chord.pitch_classes


def test_the_chord_above_the_tonic_is_spelt_for_where_it_leads():
    assert [label(parse_label(text), Key(7)) for text in ("G#:7", "Ab:dim")] == ["Ab:7", "G#:dim"]


def test_a_patch_cuts_the_chords_under_it():
    c, f, g = Chord(0), Chord(5), Chord(7)
    chart = [ChordSpan(0, 4, c), ChordSpan(4, 8, f)]
    assert overlaid(chart, [ChordSpan(3.5, 5, g)]) == ((0, 3.5, c), (3.5, 5, g), (5, 8, f))


@given(chords, st.integers(67, 84))
def test_any_chord_has_a_clear_voicing_under_the_tune(chord, ceiling):
    keys = choose_keys(chord, (55, 60, 64), ceiling)
    assert {pitch % 12 for pitch in keys} <= chord.pitch_classes
    assert bass_pitch(chord) < keys[0]
    assert keys[-1] < max(ceiling, LOWEST_CEILING)
    assert all(low >= 52 for low, high in pairwise(keys) if high - low < 3)
