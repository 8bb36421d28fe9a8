"""What the Compose view is playing: some bars once, on to the end, or round and round."""

from functools import partial

from sideman.songs.audition import audition
from sideman.songs.song import Song
from sideman.tui.player import Player, Sound

# A loop is laid out this far with no gap, and then begun again.
_LOOP_S = 180.0


def _sound(song: Song, bars: range, first: int, at_least_s: float) -> Sound:
    heard = audition(song, bars, at_least_s)
    return Sound(heard.piece, heard.seconds_at(song.bars[first].start), heard.place)


class Hearing:
    """With `at_once`, an edit is played as soon as it is made."""

    def __init__(self, player: Player) -> None:
        self.at_once = True
        self.playhead: float | None = None
        self.loop: range | None = None
        self._player = player
        self._bars = range(0)

    @property
    def busy(self) -> bool:
        return self._player.busy

    def play(
        self, song: Song, bars: range, *, loop: bool = False, first: int | None = None
    ) -> None:
        self._bars, self.loop = bars, bars if loop else None
        first = first if first is not None and first in bars else bars[0]
        self._player.play(partial(_sound, song, bars, first, _LOOP_S if loop else 0.0))

    def stop(self) -> None:
        self._player.stop()
        self.playhead = self.loop = None

    def ended(self, song: Song) -> None:
        self.playhead = None
        if self.loop:
            self.play(song, self.loop, loop=True)

    def changed_chords(self, song: Song, bars: range) -> None:
        """In a loop the change is heard in its place; else by itself."""
        if self.loop and bars[0] in self.loop:
            self.play(song, self.loop, loop=True, first=bars[0])
        elif self.at_once and not self.loop:
            self.play(song, bars)
        else:
            self.carry_on(song)

    def carry_on(self, song: Song) -> None:
        """What is playing goes on from its bar, as the song now is."""
        if self._bars.stop > len(song.bars):
            self.stop()
        elif self.busy:
            first = None if self.playhead is None else song.bar_at(self.playhead)
            self.play(song, self._bars, loop=bool(self.loop), first=first)
