from dataclasses import replace

import numpy as np

from sideman.music.performance import Performance
from sideman.songs.example import example_piece
from sideman.takes.reference import Reference
from sideman.takes.review import review


def test_right_playing_on_keys_with_no_touch_is_not_poor():
    played = Performance.of(example_piece())
    flat = replace(played, velocity=np.full(len(played), 100))
    fumbled = replace(flat, pitch=flat.pitch + (np.arange(len(flat)) % 5 == 0))
    right, wrong = (review(take, Reference.of(example_piece())) for take in (flat, fumbled))
    assert right.grade == "good"
    assert right.marks.overall > wrong.marks.overall
    assert right.marks.expressiveness < 2.5
