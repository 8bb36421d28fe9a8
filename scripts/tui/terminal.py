"""The studio in a tmux of its own, and a picture of what that shows.

Pictures need Pillow and the DejaVu fonts (Debian's `fonts-dejavu-core`).
"""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any, Self

from rich.console import Console
from rich.text import Text

from scripts.bridge.rig import until

_CELL_WIDTH, _CELL_HEIGHT, _FONT_SIZE, _MARGIN = 9, 18, 15, 8
# A terminal fills these parts of the cell exactly, where a font would leave seams.
_BLOCKS = {"█": (0, 0, 9, 18), "▀": (0, 0, 9, 9), "▄": (0, 9, 9, 18), "▏": (0, 0, 1, 18)}


class Terminal:
    def __init__(self, *words: str, size: tuple[int, int], folder: Path) -> None:
        self._socket = folder / "tmux"
        command = [sys.executable, "-m", "sideman", "ui", *words]
        window = f"-d -x {size[0]} -y {size[1]} -e COLORTERM=truecolor".split()
        # What a studio printed as it crashed stays there to be shown.
        options = [";", "set", "status", "off", ";", "set", "remain-on-exit", "on"]
        self._tmux("new-session", *window, "-c", str(folder), *command, *options)
        self.resize(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._tmux("kill-server", check=False)

    def _tmux(self, *words: str, check: bool = True) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self._socket), *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=check).stdout

    def resize(self, size: tuple[int, int]) -> None:
        self._tmux("resize-window", "-x", str(size[0]), "-y", str(size[1]))

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", *keys)

    def text(self) -> str:
        return self._tmux("capture-pane", "-p")

    def wait_for(self, text: str, *, gone: bool = False) -> None:
        try:
            until(lambda: (text in self.text()) != gone, 60)
        except TimeoutError:
            sys.exit(f"gave up waiting for {text!r}:\n{self.text()}")

    def picture(self, path: Path) -> None:
        from PIL import Image, ImageDraw

        lines = Text.from_ansi(self._tmux("capture-pane", "-p", "-e", "-N").rstrip("\n")).split()
        width = max(line.cell_len for line in lines) * _CELL_WIDTH + 2 * _MARGIN
        image = Image.new("RGB", (width, len(lines) * _CELL_HEIGHT + 2 * _MARGIN), "#3f4757")
        draw, console = ImageDraw.Draw(image), Console()
        for row, line in enumerate(lines):
            for column, char in enumerate(line.plain):
                x, y = _MARGIN + column * _CELL_WIDTH, _MARGIN + row * _CELL_HEIGHT
                style = line.get_style_at_offset(console, column)
                ink, paper = (
                    colour.get_truecolor().hex if colour else "black"
                    for colour in (style.color, style.bgcolor)[:: -1 if style.reverse else 1]
                )
                draw.rectangle((x, y, x + _CELL_WIDTH - 1, y + _CELL_HEIGHT - 1), paper)
                if char in _BLOCKS:
                    left, top, right, bottom = _BLOCKS[char]
                    draw.rectangle((x + left, y + top, x + right - 1, y + bottom - 1), ink)
                elif char != " ":
                    draw.text((x, y), char, ink, _font(bool(style.bold), "⠀" <= char <= "⣿"))
        image.quantize(128, dither=Image.Dither.NONE).save(path, optimize=True)


@cache
def _font(bold: bool, braille: bool) -> Any:
    from PIL import ImageFont

    name = "DejaVuSans" if braille else "DejaVuSansMono" + "-Bold" * bold
    return ImageFont.truetype(f"{name}.ttf", _FONT_SIZE)
