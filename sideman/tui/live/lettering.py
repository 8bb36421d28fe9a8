"""Large type for chord symbols and numbers, in square pixels of half a cell."""

import re
from functools import cache
from itertools import product

from textual.geometry import Region

from sideman.tui.canvas import Canvas

_HEIGHT = 7
_SHEETS = (
    """
    A     B     C     D     E     F     G     N     ♭    ♯     /   .  ,  (  )  -   +
    .###. ####. .###. ####. ##### ##### .###. #...# #... .#.#. ..# .  .  .# #. ... ...
    #...# #...# #...# #...# #.... #.... #...# ##..# #... .#.#. ..# .  .  #. .# ... ...
    #...# #...# #.... #...# #.... #.... #.... ##..# #... ##### .#. .  .  #. .# ... .#.
    ##### ####. #.... #...# ####. ####. #.### #.#.# ###. .#.#. .#. .  .  #. .# ### ###
    #...# #...# #.... #...# #.... #.... #...# #..## #..# ##### .#. .  .  #. .# ... .#.
    #...# #...# #...# #...# #.... #.... #...# #..## #.#. .#.#. #.. .  #  #. .# ... ...
    #...# ####. .###. ####. ##### #.... .###. #...# ##.. .#.#. #.. #  #  .# #. ... ...
    """,
    """
    0    1   2    3    4    5    6    7    8    9
    .##. .#. .##. ###. #..# #### .##. #### .##. .##.
    #..# ##. #..# ...# #..# #... #... ...# #..# #..#
    #..# .#. ...# ...# #..# ###. #... ...# #..# #..#
    #..# .#. ..#. .##. #### ...# ###. ..#. .##. .###
    #..# .#. .#.. ...# ...# ...# #..# .#.. #..# ...#
    #..# .#. #... ...# ...# ...# #..# .#.. #..# ...#
    .##. ### #### ###. ...# ###. .##. .#.. .##. .##.
    """,
    """
    a    d    g    i j  l m     n    o    s    t   u
    .... ...# .... # .# # ..... .... .... .... .#. ....
    .... ...# .### . .. # ..... .... .... .... .#. ....
    .##. .### #..# # .# # ####. ###. .##. .### ### #..#
    ...# #..# #..# # .# # #.#.# #..# #..# #... .#. #..#
    .### #..# .### # .# # #.#.# #..# #..# .##. .#. #..#
    #..# #..# ...# # .# # #.#.# #..# #..# ...# .#. #..#
    .### .### .##. # #. # #.#.# #..# .##. ###. ..# .###
    """,
)
_GLYPHS = {
    name: rows
    for sheet in _SHEETS
    for name, *rows in zip(*map(str.split, sheet.strip().splitlines()), strict=True)
}


def _width(text: str, scale: int) -> int:
    return scale * sum(len(_GLYPHS[char][0]) + 1 for char in text)


@cache
def _pixels(char: str, scale: int) -> frozenset[tuple[int, int]]:
    """Enlarged, with the corners filled where two squares touch only at a point."""
    rows = _GLYPHS[char]
    squares = {(x, y) for y, row in enumerate(rows) for x, sign in enumerate(row) if sign == "#"}
    inside = list(product(range(scale), repeat=2))
    pixels = {(x * scale + a, y * scale + b) for x, y in squares for a, b in inside}
    for (x, y), (right, down) in product(squares, product((-1, 1), repeat=2)):
        if (x + right, y + down) in squares and not squares & {(x + right, y), (x, y + down)}:
            pixels |= {
                ((x + right) * scale + a, y * scale + b)
                for a, b in inside
                if (a if right > 0 else scale - 1 - a) < (b if down > 0 else scale - 1 - b)
            }
    return frozenset(pixels)


def _stamp(canvas: Canvas, x: int, half_row: int, text: str, scale: int, ink: str) -> int:
    for char in text:
        for across, down in _pixels(char, scale):
            canvas.dot(x + across, half_row + down, ink)
        x += _width(char, scale)
    return x


def draw_large(canvas: Canvas, box: Region, text: str, ink: str) -> None:
    """As large as fits, in the middle of `box`. A chord's root is larger than the rest.

    The end of a symbol that is too long for large type is written in ordinary letters.
    """
    root = re.match(r"[A-G][♭♯]?|.*", text)[0]  # type: ignore[index]
    rest = text[len(root) :]
    scales = range(2 * box.height // _HEIGHT, 0, -1) if set(text) <= set(_GLYPHS) else ()
    sizes = [(big, small) for big in scales for small in range((2 * big + 1) // 3, 0, -1)]
    sizes.sort(key=lambda size: -size[0] * size[1])
    for big, small in [*sizes, *((big, 0) for big in scales)]:
        width = _width(root, big) + (_width(rest, small) - small if small else len(rest))
        if width <= box.width:
            top = 2 * box.y + (2 * box.height - _HEIGHT * big) // 2
            x = _stamp(canvas, box.x + (box.width - width) // 2, top, root, big, ink)
            if small:
                _stamp(canvas, x, top + _HEIGHT * (big - small), rest, small, ink)
            else:
                canvas.write(x, (top + _HEIGHT * big - 1) // 2, rest, f"{ink} bold")
            return
    x = box.x + max(0, box.width - len(text)) // 2
    canvas.write(x, box.y + box.height // 2, text, f"{ink} bold", width=box.width)
