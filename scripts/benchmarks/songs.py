"""Time the songwriter's loop in a warm process: python -m scripts.benchmarks.songs"""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

from scripts.benchmarks.timing import cpu_ms
from sideman.music.notes import Track
from sideman.music.piece import Piece
from sideman.songs.drafting import Brief, draft
from sideman.songs.example import TITLE, example_piece
from sideman.songs.export import perform
from sideman.songs.suggesting import other_chords, regenerate


def repeated(piece: Piece, times: int, length: float) -> Piece:
    """The tune `times` over, with no markers."""
    notes = tuple(
        note._replace(start=note.start + turn * length, end=note.end + turn * length)
        for turn in range(times)
        for note in piece.tracks[0].notes
    )
    return replace(piece, tracks=(Track("Melody", notes),), markers=())


def main() -> None:
    piece = example_piece()
    song = draft(piece, TITLE, Brief()).song
    bare = repeated(piece, 1, song.end)
    long = draft(repeated(piece, 4, song.end), TITLE, Brief()).song
    jobs: dict[str, Callable[[int], object]] = {
        "harmonise 32 bars, sections marked": lambda _: draft(piece, TITLE, Brief()),
        "harmonise 32 bars, sections found": lambda _: draft(bare, TITLE, Brief()),
        "regenerate 4 bars of 32": lambda run: regenerate(song, range(8, 12), run),
        "regenerate 4 bars of 128": lambda run: regenerate(long, range(8, 12), run),
        "rank the chords for one bar of 32": lambda _: other_chords(song, 8, 12),
        "voice and arrange 32 bars": lambda _: perform(song),
    }
    for name, job in jobs.items():
        times = cpu_ms(job)
        print(f"{name:<38} median {median(times):5.1f} ms   slowest {max(times):5.1f} ms")


if __name__ == "__main__":
    main()
