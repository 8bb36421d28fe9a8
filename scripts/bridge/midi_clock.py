"""Drive the daemon's transport with jack_midi_clock: play, stop, continue and locate.

The band plays a chart whose bass note names the bar, so each downbeat shows both when the band
played and where it thought it was. Needs Debian's `jack-midi-clock` and `klick`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from scripts.bridge.rig import Monitor, Rig, jack_server, left_on, load_average, running, until
from sideman.bridge import midi
from sideman.presets.arranger import BASS_CHANNEL

CHART = "| C | Db | D | Eb | E | F | Gb | G | Ab | A | Bb | B |"
BAR_SAMPLES = 2 * 48000
# What to tell jack_transport, and how many seconds to wait afterwards.
MOVES = (
    *(("stop", 1), ("play", 7.3), ("stop", 0.5), ("play", 6)),
    *((f"locate {9 * BAR_SAMPLES + 5000}", 8), (f"locate {BAR_SAMPLES}", 8), ("stop", 0.5)),
)
CLOCK_PORT = "jack_midi_clock:mclk_out"


def bar_lines(heard: Monitor) -> list[tuple[float, int]]:
    """When each bar began by the clock, and which it was."""
    lines, tick, rolling = [], 0, False
    for message, at_s in zip(heard.messages, heard.times_s, strict=True):
        if message[0] == midi.SONG_POSITION:
            tick = 6 * (message[1] + 128 * message[2])
        elif message[0] in (midi.START, midi.CONTINUE, midi.STOP):
            rolling, tick = message[0] != midi.STOP, 0 if message[0] == midi.START else tick
        elif message[0] == midi.CLOCK and rolling:
            lines += [(at_s, tick // 96)] * (tick % 96 == 0)
            tick += 1
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jitter", default="0", help="added to the clock, in percent up to 20")
    jitter = parser.parse_args().jitter
    with tempfile.TemporaryDirectory() as folder, jack_server("sideman-clock"), Rig() as rig:
        os.environ["SIDEMAN_HOME"] = folder
        Path(folder, "chart.txt").write_text(CHART)
        # jack_midi_clock sends song positions only if some client is the timebase master.
        rig.enter_context(running("klick", "-T", "120"))
        rig.enter_context(running("jack_midi_clock", "-J", jitter))
        _, client = rig.serve(f"{folder}/chart.txt", "--groove", "pop", "--inputs", CLOCK_PORT)
        until(lambda: client.status()["links"][0]["port"])
        # One monitor hears both the clock and the band, so that their times compare.
        heard, stuck = rig.monitor("sideman band"), 0
        subprocess.run(["jack_connect", CLOCK_PORT, "monitor:RtMidi input"], check=True)
        for move, wait_s in MOVES:
            subprocess.run(
                ["jack_transport"],
                input=f"{move}\nquit\n".encode(),
                capture_output=True,
                check=True,
            )
            time.sleep(wait_s)
            stuck += len(left_on(heard.messages)) * (move == "stop")
        lines = bar_lines(heard)
        bass = [
            (at_s, message[1] % 12)
            for message, at_s in zip(heard.messages, heard.times_s, strict=True)
            if message[0] == midi.NOTE_ON | BASS_CHANNEL
        ]
    nearest = [min(bass, key=lambda note: abs(note[0] - at_s)) for at_s, _ in lines]
    misses_ms = [1000 * abs(note[0] - line[0]) for note, line in zip(nearest, lines, strict=True)]
    wrong = sum(note[1] != bar % 12 for note, (_, bar) in zip(nearest, lines, strict=True))
    print(f"bars played: {' '.join(str(bar + 1) for _, bar in lines)}")
    print(
        f"downbeats: median {median(misses_ms):.1f} ms from the clock, worst {max(misses_ms):.1f}"
    )
    print(f"{wrong} wrong bars, {stuck} stuck notes; {load_average()}")
    sys.exit(bool(wrong or stuck))


if __name__ == "__main__":
    main()
