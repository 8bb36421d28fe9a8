"""The place in the song that the keys act on, and all that the view's drawings show."""

from typing import NamedTuple

from sideman.songs.display import bar_numbers
from sideman.songs.song import Song

_HALVES = ("", "first half of ", "second half of ")


class Cursor(NamedTuple):
    """The bars from `anchor` to `bar`, both included. `half` is 1 or 2 for half of one bar."""

    bar: int = 0
    anchor: int = 0
    half: int = 0

    @property
    def bars(self) -> range:
        return range(min(self.bar, self.anchor), max(self.bar, self.anchor) + 1)

    @property
    def name(self) -> str:
        return f"{_HALVES[self.half]}bar{'s' * (len(self.bars) > 1)} {bar_numbers(self.bars)}"

    def stretch(self, song: Song) -> tuple[float, float]:
        first, end = song.bars[self.bars[0]], song.bars[self.bars[-1]].end
        middle = first.pulses[(len(first.pulses) + 1) // 2 :] or [(first.start + first.end) / 2]
        return ((first.start, end), (first.start, middle[0]), (middle[0], end))[self.half]


class Scene(NamedTuple):
    song: Song
    cursor: Cursor
    playhead: float | None = None
    loop: range | None = None

    @property
    def focus(self) -> int:
        """The bar to keep in sight."""
        return self.cursor.bar if self.playhead is None else self.song.bar_at(self.playhead)
