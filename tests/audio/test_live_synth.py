import tracemalloc

import numpy as np
import pytest

from sideman.audio.instruments import DRUM_KIT, Instruments
from sideman.audio.live_synth import MidiInstrument

RATE_HZ, ORGAN, BASS = 48000, 19, 33


def heard(instrument, seconds):
    return np.concatenate([instrument.render(256) for _ in range(round(seconds * RATE_HZ / 256))])


@pytest.mark.parametrize("program", [0, ORGAN, BASS, DRUM_KIT])
def test_a_live_note_sounds_as_it_does_in_a_file(program):
    instruments = Instruments(RATE_HZ)
    live = instruments.live_tone(program, 46).frames
    frames = np.concatenate([live[at : at + 300] for at in range(0, RATE_HZ, 300)])
    assert frames == pytest.approx(instruments.tone(program, 46).frames[:RATE_HZ], abs=1e-6)


def test_a_held_organ_goes_on_and_a_held_xylophone_dies_away():
    band = MidiInstrument(Instruments(RATE_HZ), {0: ORGAN, 1: 13})
    band.handle([0x90, 69, 90])
    band.handle([0x91, 69, 90])
    assert heard(band, 12)[-RATE_HZ:].std() > 0.01
    band.handle([0x80, 69, 0])
    assert not heard(band, 0.5)[-256:].any()


def test_the_wheel_bends_a_live_note():
    organ = MidiInstrument(Instruments(RATE_HZ), {0: 79})
    organ.handle([0x90, 69, 90])
    organ.handle([0xE0, 127, 127])
    frames = heard(organ, 1)[:, 0]
    assert np.abs(np.fft.rfft(frames)).argmax() * RATE_HZ / len(frames) == pytest.approx(494, abs=6)


def test_playing_every_key_of_many_instruments_takes_little_memory():
    instrument = MidiInstrument(Instruments(RATE_HZ))
    tracemalloc.start()
    for program in (0, 4, ORGAN, BASS):
        instrument.handle([0xC0, program])
        for pitch in range(21, 109):
            instrument.handle([0x90, pitch, 90])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20
