"""Someone at the studio, who presses keys, reads the screen and waits for what should happen."""

import asyncio
import time
from contextlib import asynccontextmanager
from pathlib import Path

from scripts.tui import material
from sideman.songs import document
from sideman.songs.history import History
from sideman.tui.app import Studio


class Playback:
    """In place of the sound device. Its playhead stays where a test puts it."""

    def __init__(self, piece, start_s):
        self.piece, self.start_s, self.position_s, self.playing = piece, start_s, start_s, True

    def stop(self):
        self.playing = False

    def wait(self):
        pass


class Musician:
    def __init__(self, pilot, heard):
        self.pilot, self.app, self.heard = pilot, pilot.app, heard
        self.press = pilot.press

    @property
    def screen(self):
        # Textual's own screenshots are SVG; the compositor has the plain text.
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips) + "\n"

    @property
    def song(self):
        return self.app.composing.song

    async def until(self, probe, timeout_s=40):
        deadline_s = time.monotonic() + timeout_s
        while not (found := probe()):
            assert self.app.is_running and time.monotonic() < deadline_s, self.screen
            await asyncio.sleep(0.04)
        return found

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.screen.__contains__, texts)))

    async def is_told(self, text):
        """The line may be wrapped anywhere, also inside a frame."""
        wanted = text.replace(" ", "")
        await self.until(lambda: wanted in "".join(self.screen.replace("│", "").split()))

    async def hears(self, *keys):
        """The sound that these keys start."""
        before = len(self.heard)
        await self.press(*keys)
        return (await self.until(lambda: self.heard[before:]))[-1]

    async def answers(self, text):
        self.app.focused.value = text
        await self.pilot.pause()
        await self.press("enter")

    def find(self, text):
        rows = enumerate(self.screen.splitlines())
        return next((line.index(text), y) for y, line in rows if text in line)

    async def clicks(self, text, **options):
        await self.sees(text)
        await self.pilot.click(offset=self.find(text), **options)


@asynccontextmanager
async def studio(file=None, size=(80, 24), speaker=None):
    heard = []

    def listen(piece, start_s):
        heard.append(Playback(piece, start_s))
        return heard[-1]

    app = Studio(file and Path(file), speaker or listen)
    try:
        async with app.run_test(size=size) as pilot:
            musician = Musician(pilot, heard)
            yield musician
    finally:
        farewell = app.finish()
    musician.farewell = " ".join(farewell)


def saved_song(name="song.sideman", song=None):
    document.save(History(song or material.song()), Path(name))
    return Path(name)
