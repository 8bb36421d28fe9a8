import queue
import subprocess
import sys
import time

import mido
import pretty_midi
import pytest

from sideman.music.chords import Chord
from sideman.music.meter import Meter
from sideman.takes.library import Library
from sideman.takes.recorder import Recorder

PLAYER = """
import sys, time
from sideman.takes.library import Library
from sideman.takes.recorder import Recorder
recorder = Recorder(Library(), on_trouble=lambda line: print(line, flush=True))
def play(pitches):
    for pitch in pitches:
        recorder.played([0x92, pitch, 70], time.perf_counter())
"""


def pitches(library, take):
    file = mido.MidiFile(library.midi_path(take))
    return [message.note for message in file if message.type == "note_on"]


def until(probe):
    for _ in range(3000):
        if found := probe():
            return found
        time.sleep(0.01)
    raise AssertionError("it never happened")


def test_a_take_keeps_its_timing_pedal_tempo_and_chords():
    library = Library()
    recorder = Recorder(library, clock=lambda: 103.6)
    recorder.bar(100, 90, Meter(3, 4))
    recorder.chord(100, Chord(7))
    recorder.played([0xB1, 64, 127], 100.2)
    recorder.played([0x91, 67, 99], 100 + 2 / 3)
    recorder.played([0xE1, 0, 80], 101)
    recorder.played([0xF8], 101)
    recorder.played([0x81, 67, 0], 101.5)
    recorder.bar(102, 90, Meter(3, 4))
    recorder.chord(102, Chord(0))
    recorder.played([0x91, 72, 50], 102)
    recorder.close()
    (take,), problems = library.listing()
    assert (take.notes, take.bpm, take.recovered, problems) == (2, 90, False, [])
    piece = library.piece(take)
    assert [(note.start, note.pitch) for note in piece.pitched_notes] == [(1, 67), (3, 72)]
    assert piece.markers == ((0, "G:maj"), (3, "C:maj"))
    assert (piece.meters.main(6), piece.tracks[0].channel) == (Meter(3, 4), 1)
    (player,) = pretty_midi.PrettyMIDI(str(library.midi_path(take))).instruments
    assert [note.end for note in player.notes] == pytest.approx([1.5, 3.6], abs=0.001)
    assert [move.value for move in player.control_changes] == [127, 0]
    assert len(player.pitch_bends) == 1


def test_after_silence_the_take_is_filed_and_reviewed_by_itself():
    heard = queue.SimpleQueue()
    recorder = Recorder(Library(), on_take=heard.put, on_trouble=heard.put, silence_s=0.1)
    recorder.played([0x90, 60, 70], time.perf_counter())
    recorder.played([0x80, 60, 0], time.perf_counter())
    take = heard.get(timeout=100)
    recorder.close()
    assert take.notes == 1
    assert Library().listing() == ([take], [])


def test_a_take_survives_sigkill_and_is_left_alone_until_then():
    library = Library()
    script = PLAYER + "play(range(40, 80)); time.sleep(100)"
    with subprocess.Popen([sys.executable, "-c", script]) as player:
        until(lambda: any(path.read_text().count("midi") == 40 for path in library.journals()))
        assert library.listing() == ([], [])
        player.kill()
    (take,), _ = library.listing()
    assert take.recovered
    assert pitches(library, take) == list(range(40, 80))
    assert library.journals() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("room_is_made", [True, False])
def test_a_full_disk_loses_nothing_that_could_be_kept(room_is_made):
    script = PLAYER + (
        "import resource as r; _, most = r.getrlimit(r.RLIMIT_FSIZE)\n"
        "r.setrlimit(r.RLIMIT_FSIZE, (500, most)); play(range(20, 100)); sys.stdin.readline()\n"
        f"if {room_is_made}: r.setrlimit(r.RLIMIT_FSIZE, (most, most))\n"
        "recorder.close()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as player:
        assert "can't save takes" in player.stdout.readline()
        player.communicate("\n")
    whole_lines = Library().journals()[0].read_text().count('46"]')
    assert (whole_lines == 80) if room_is_made else (0 < whole_lines < 20)
    (take,), _ = Library().listing()
    assert pitches(Library(), take) == list(range(20, 20 + whole_lines))


def test_a_damaged_journal_gives_back_its_good_lines_and_hides_no_other():
    library = Library()
    library.journal_folder.mkdir(parents=True)
    journals = {
        "torn": b'\0\xff\n[0,"midi","903c40"]\n[NaN,"end"]\n'
        b'[1,"bar",0,4,4]\n[1,"midi","903e40"]\n[',
        "newer": b'{"format": 2}\n[0,"midi","903c40"]\n',
        "noise": b"\x80\x81",
    }
    for name, content in journals.items():
        (library.journal_folder / f"{name}.journal").write_bytes(content)
    (take,), problems = library.listing()
    assert pitches(library, take) == [60, 62]
    assert [problem.path.stem for problem in problems] == ["newer", "noise"]
    assert "newer sideman" in problems[0].cause
    assert len(library.journals()) == 2
