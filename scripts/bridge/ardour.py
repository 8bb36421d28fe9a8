"""Have the real Ardour play a melody into the daemon, loop, locate and record the band.

Reports how far the recorded downbeats lie from Ardour's grid, first with no latency offset and
then with the offset that the first take suggests. Needs Debian's `ardour` (version 7).
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import mido

from scripts.bridge.rig import TUNE, Rig, jack_server, left_on, load_average
from sideman.music.reading import read_piece

BEAT_MS = 500
TICKS_A_BEAT = 1920
# By name: the beat to start at, and how many beats to record.
TAKES = {"loop": (0, 3 * len(TUNE) - 1), "locate": (4, 11)}
MIDI_FILES = Path("interchange", "trial", "midifiles")


def run_ardour(session: Path, job: str, start: int = 0, beats: int = 0) -> str:
    """What it printed, and how it ended."""
    told = {"SESSION": session, "JOB": job, "START": start, "BEATS": beats, "HOME": session.parent}
    result = subprocess.run(
        ["ardour7-lua", str(Path(__file__).with_suffix(".lua"))],
        env={**os.environ, **{name: str(value) for name, value in told.items()}},
        capture_output=True,
        text=True,
        # Without its editor, Ardour now and then crashes as it closes, when its work is saved.
        check=False,
        timeout=120,
    )
    return f"{result.stdout[-500:]}{result.stderr[-500:]}exit status {result.returncode}"


def add_melody_and_loop(session: Path) -> None:
    """Importing a file and marking a loop need Ardour's editor, so they go into its XML."""
    track = mido.MidiTrack()
    for pitch in TUNE:
        track.append(mido.Message("note_on", note=pitch, velocity=80, time=192 * bool(track)))
        track.append(mido.Message("note_off", note=pitch, time=TICKS_A_BEAT - 192))
    melody = mido.MidiFile(type=0, ticks_per_beat=TICKS_A_BEAT, tracks=[track])
    melody.save(session / MIDI_FILES / "melody.mid")
    end = f"b{len(TUNE) * TICKS_A_BEAT}"
    region = {"start": "b0", "length": f"{end}@b0", "source-0": "9001", "master-source-0": "9001"}
    additions = {
        "Sources": ("Source", {"id": "9001", "name": "melody.mid", "type": "midi", "flags": ""}),
        "Playlists/Playlist[@name='Melody']": (
            "Region",
            {"id": "9002", "name": "tune", "type": "midi", **region},
        ),
        "Locations": (
            "Location",
            {"id": "9003", "name": "Loop", "start": "b0", "end": end, "flags": "IsAutoLoop"},
        ),
    }
    tree = ElementTree.parse(session / "trial.ardour")
    tree.getroot().set("id-counter", "10000")
    for parent, (tag, attributes) in additions.items():
        ElementTree.SubElement(tree.find(parent), tag, attributes)
    tree.write(session / "trial.ardour", xml_declaration=True, encoding="UTF-8")


def lateness_ms(recording: Path) -> list[float]:
    """Of the note nearest each bar line. Ardour lays a loop's passes end to end in one file."""
    starts = [note.start for track in read_piece(recording).tracks for note in track.notes]
    return [
        BEAT_MS * min((at - line for at in starts), key=abs)
        for line in range(4, int(max(starts)), 4)
    ]


def record(template: Path, take: str, latency_ms: float, period: int, tries: int = 3) -> float:
    session = shutil.copytree(template, template.with_name(f"{take}-{latency_ms}") / "trial")
    with jack_server("sideman-ardour", period), Rig() as rig:
        _, client = rig.serve("--latency-ms", str(latency_ms))
        thru, band = rig.monitor("sideman thru"), rig.monitor("sideman band")
        said = run_ardour(session, take, *TAKES[take])
        loop, stuck = client.status()["loop"], left_on(thru.messages) | left_on(band.messages)
    if not (recordings := list((session / MIDI_FILES).glob("*Band*"))):
        if tries == 1:
            raise SystemExit(f"Ardour recorded nothing:\n{said}")
        # On a busy machine Ardour sometimes loses its link to JACK as it starts.
        print(f"{take}: Ardour recorded nothing; trying again")
        shutil.rmtree(session)
        return record(template, take, latency_ms, period, tries - 1)
    late_ms = lateness_ms(max(recordings, key=lambda path: path.stat().st_size))
    print(
        f"{take:<6} offset {latency_ms:>4} ms: downbeats {median(late_ms):+.1f} ms from the grid "
        f"(from {min(late_ms):+.1f} to {max(late_ms):+.1f}), {len(stuck)} stuck notes, loop {loop}"
    )
    return median(late_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--period", type=int, default=64, help="JACK's buffer, in samples")
    period = parser.parse_args().period
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SIDEMAN_HOME"] = folder
        template = Path(folder, "trial")
        with jack_server("sideman-ardour", period):
            run_ardour(template, "create")
        add_melody_and_loop(template)
        offset_ms = round(record(template, "loop", 0, period), 1)
        for take in TAKES:
            record(template, take, offset_ms, period)
    print(load_average())


if __name__ == "__main__":
    main()
