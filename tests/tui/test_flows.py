"""The four people of the design, each at the studio with a real daemon on a real JACK server."""

import asyncio
from pathlib import Path

import mido

from scripts.bridge.rig import left_on
from scripts.tui import material
from scripts.tui.pictures import daw
from sideman.bridge import midi
from sideman.music.midi_writer import midi_bytes
from sideman.music.symbols import parse_symbol
from sideman.songs import document
from sideman.songs.spans import within
from sideman.takes.library import Library
from tests.tui.musician import studio


async def play(keys, pitches, each_s=0.12):
    for pitch in pitches:
        keys.send_message(midi.note_on(0, pitch, 80))
        await asyncio.sleep(each_s)
        keys.send_message(midi.note_off(0, pitch))


def chords_in(song, bar):
    return [span.chord for span in within(song.chords, *song.bars[bar - 1][:2])]


async def test_a_songwriter_reworks_a_melody_exports_it_and_gives_it_to_the_band(rig):
    _, band = rig.serve()
    Path("idea.mid").write_bytes(midi_bytes(material.verse()))
    async with studio("idea.mid") as writer:
        await writer.sees("bar 1 of 8", "stays on after quit")
        first = writer.song
        sound = await writer.hears("right", "a")
        assert chords_in(writer.song, 2) != chords_in(first, 2)
        assert [track.name for track in sound.piece.tracks][:3] == ["Melody", "Chords", "Bass"]
        await writer.press("t")
        await writer.answers("f#m7b5 B7")
        await writer.press("l")
        typed = writer.song
        await writer.hears("ctrl+a", "r")
        assert writer.song.chords != typed.chords
        assert chords_in(writer.song, 2) == [parse_symbol("F#m7b5"), parse_symbol("B7")]
        await writer.press("u", "e", "enter", "enter")
        await writer.is_told("Wrote idea-band.mid")
        await writer.press("b")
        await writer.is_told("The band has idea")
    assert document.load(Path("idea.sideman")).song == typed
    assert {"Melody", "Chords", "Bass"} <= {
        track.name for track in mido.MidiFile("idea-band.mid").tracks
    }
    assert (band.status()["mode"], band.status()["chart"]["bars"]) == ("chart", 8)
    assert "still on" in writer.farewell


async def test_a_producer_sees_the_band_follow_the_daw_and_harmonises_what_was_played(rig):
    rig.serve()
    track = rig.sender("sideman in")
    async with studio() as producer:
        await producer.press("2")
        await producer.sees("Play a tune", "own clock")
        with daw(track):
            await producer.sees("bpm", "from DAW", "● clock", "● Recording", "playing")
            await producer.sees("keys: ")
            await producer.until(lambda: "Play a tune" not in producer.screen)
            await producer.until(lambda: producer.app.link.state["bar"] >= 2)
            await producer.press("1", "i")
            await producer.sees("Waiting for the take to end")
        await producer.sees("Idea of", "saved in idea-")
        played = Library().piece(Library().listing().takes[-1]).pitched_notes
        assert sorted(note.pitch for note in producer.song.played.notes) == sorted(
            note.pitch for note in played
        )
        assert any(span.chord for span in producer.song.chords)


async def test_a_live_player_leads_with_the_left_hand_learns_a_pedal_and_panics(rig):
    _, band = rig.serve("--start-on-note", "off")
    keys, thru = rig.sender("sideman in"), rig.monitor("sideman thru")
    async with studio() as player:
        await player.press("2")
        await player.sees("Press space")
        await player.press("m", "down", "enter", "d", "plus", "g", "down", "enter")
        await player.sees("Hold a chord below C4", "✕drums", "■■■■■■····", "groove alberti")
        await player.press("l", "down", "down", "enter")
        await player.sees("Move a pedal, pad or knob")
        keys.send_message(midi.control(0, 67, 127))
        await player.until(lambda: band.status()["settings"]["bindings"])
        assert band.status()["settings"]["bindings"] == {"cc 67 channel 1": "start-stop"}
        for pitch in (45, 48, 52):
            keys.send_message(midi.note_on(0, pitch, 90))
        await player.sees("keys: A2 C3 E3")
        await player.until(lambda: player.app.query_one("#now").shown.symbol == "Am")
        await player.press("p")
        await player.until(lambda: thru.messages and not left_on(thru.messages))
        await player.press("Q")
    assert "The band is off" in player.farewell


async def test_a_pupil_sees_takes_arrive_finds_the_wrong_note_and_switches_between_two(rig):
    rig.serve("--mode", "off")
    keys, tune = rig.sender("sideman in"), [n.pitch for n in material.verse().pitched_notes][:22]
    Path("score.mid").write_bytes(midi_bytes(material.verse()))
    async with studio(size=(120, 36)) as pupil:
        await pupil.press("3")
        await pupil.sees("No takes yet", "stays on after quit")
        for count, pitches in enumerate(([*tune[:4], 72, *tune[5:]], tune), 1):
            await play(keys, pitches)
            # A DAW's Play and Stop end the take sooner than five seconds of silence would.
            keys.send_message([midi.START])
            keys.send_message([midi.STOP])
            await pupil.sees(f"1 of {count}")
        older, newer = Library().listing().takes
        await pupil.press("down", "r", "enter")
        await pupil.answers("score.mid")
        await pupil.sees("(C5 for A4)", "○ meant")
        assert "✕" in "".join(pupil.screen.splitlines()[12:24])
        await pupil.press("up", "X", "down")
        await pupil.sees("(C5 for A4)")
        for take, pressed in ((older, ("right", "right", "space")), (newer, ("x",))):
            sound, piece = await pupil.hears(*pressed), Library().piece(take)
            bar_three_s = piece.tempo.seconds_at(piece.pitched_notes[9].start)
            assert sound.piece == piece
            assert abs(bar_three_s - sound.start_s) < 0.11
