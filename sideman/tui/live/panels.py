"""The panels of the Live view. Each shows a small value, and is drawn only when that changes."""

from typing import NamedTuple

from textual.geometry import Region

from sideman.bridge.settings import PARTS
from sideman.tui.canvas import Canvas
from sideman.tui.drawing import Chip, Drawing, draw_hint
from sideman.tui.link import State
from sideman.tui.live.lettering import draw_large
from sideman.tui.text import gauge


class Sign(NamedTuple):
    """A chord's symbol, or else what to do to get one."""

    symbol: str | None
    ink: str
    hint: tuple[str, ...] = ()


class ChordSign(Drawing[Sign]):
    def draw(self, canvas: Canvas, shown: Sign) -> None:
        if shown.symbol:
            # A small window has no row to spare for a margin.
            margin = max(0, min(canvas.height // 8, (canvas.height - 7) // 2))
            box = Region(1, margin, canvas.width - 2, canvas.height - 2 * margin)
            draw_large(canvas, box, shown.symbol, shown.ink)
        else:
            draw_hint(canvas, shown.hint)


class Time(NamedTuple):
    bar: int | None
    beat: int | None
    beats: int
    meter: str
    tempo: int
    source: str
    transport: str

    @classmethod
    def of(cls, state: State) -> "Time":
        source = "from DAW" if state["tempo_source"] == "daw" else "own clock"
        place = state["bar"], state["beat"], state["beats"], state["meter"]
        return cls(*place, round(state["tempo"]), source, state["transport"])


class Pulse(Drawing[Time]):
    """The bar at the left, the tempo at the right, and a lamp for each beat between them."""

    def draw(self, canvas: Canvas, shown: Time) -> None:
        scale = max(1, 2 * canvas.height // 7)
        digits, middle = 15 * scale, (canvas.height - 1) // 2
        canvas.write(1, middle, "count" if shown.transport == "count-in" else "bar", "dim")
        canvas.write(1, middle + 1, shown.meter, "text bold")
        bar = "-" if shown.bar is None else str(abs(shown.bar))
        draw_large(canvas, Region(6, 0, digits, canvas.height), bar, "text")
        right = canvas.width - 11 - digits
        draw_large(canvas, Region(right, 0, digits, canvas.height), str(shown.tempo), "text")
        canvas.write(canvas.width - 10, middle, "bpm", "dim")
        canvas.write(canvas.width - 10, middle + 1, shown.source, "text bold")
        left = 8 + digits
        width = max(2, (right - left) // shown.beats)
        for beat in range(1, min(shown.beats, (right - left) // width) + 1):
            x, lit = left + (beat - 1) * width, beat == shown.beat
            ink = ("accent" if beat == 1 else "cool") if lit else "panel"
            rows = range(0, 7 * scale) if lit else range(2 * scale, 6 * scale)
            for half_row in rows:
                for across in range(width - 1):
                    canvas.dot(x + across, half_row, ink)
            number = "back bold" if lit else "dim"
            canvas.write(x + (width - 2) // 2, 2 * scale - 1, str(beat), number, ink)


class Facts(Drawing[tuple[tuple[str, str], ...]]):
    def draw(self, canvas: Canvas, shown: tuple[tuple[str, str], ...]) -> None:
        for y, (name, value) in enumerate(shown):
            canvas.write(1, y, name, "dim")
            canvas.write(9, y, value, "text bold")


def facts(state: State) -> tuple[tuple[str, str], ...]:
    section = " → ".join(filter(None, (state["section"], state["next_section"])))
    doing = "waits for DAW" if state["daw_leads"] else "stopped"
    if state["transport"] != "stopped":
        loop = state["loop"] and ("loop known" if state["loop"]["known"] else "in a loop")
        doing = loop or state["transport"]
    rows = {"key": state["key"], "section": section, "style": state["style"], "band": doing}
    return tuple((name, value or "–") for name, value in rows.items())


class Controls(Drawing[tuple[tuple[Chip, ...], ...]]):
    def draw(self, canvas: Canvas, shown: tuple[tuple[Chip, ...], ...]) -> None:
        for y, row in enumerate(shown):
            x = 1
            for chip in row:
                x = chip.draw(canvas, x, y) + 1


def controls(state: State) -> tuple[tuple[Chip, ...], ...]:
    settings = state["settings"]
    groove = state["groove"] + " (auto)" * (settings["groove"] == "auto")
    parts = [Chip(part[0], "", ("✕" if part in settings["mute"] else "") + part) for part in PARTS]
    return (
        (Chip("m", "mode  ", state["mode"]),),
        (Chip("g", "groove", groove),),
        (Chip("plus", "intensity", gauge(state["intensity"], 10), "+-"),),
        tuple(parts),
    )


class Port(NamedTuple):
    name: str
    active: bool
    messages: int
    linked: str
    trouble: bool


class Ports(Drawing[tuple[Port, ...]]):
    def draw(self, canvas: Canvas, shown: tuple[Port, ...]) -> None:
        for y, (name, active, count, linked, trouble) in enumerate(shown):
            canvas.put(1, y, *(("●", "good") if active else ("○", "dim")))
            canvas.write(3, y, name, "text bold" if active else "text")
            x = 9
            if canvas.width >= 40:
                x = canvas.write(x, y, f"{count:>9,}  ", "dim")
            canvas.write(x, y, linked, "bad bold" if trouble else "dim")


def port(state: State, name: str, active: bool) -> Port:
    links = [link for link in state["links"] if link["role"] == name]
    linked = ", ".join(link["port"] or f"missing: {link['name']}" for link in links)
    if name in state["feedback"]:
        linked = "comes back in!"
    elif name == "clock":
        linked = "from DAW" if state["tempo_source"] == "daw" else "none"
    elif state["settings"]["sound"] in {"thru": ("all",), "band": ("all", "band")}.get(name, ()):
        silent = state["synth"] and state["synth"]["trouble"]
        linked = ", ".join(filter(None, ("no sound!" if silent else "built-in", linked)))
    trouble = "!" in linked or not all(link["port"] for link in links)
    own = "no MIDI" if state["backend"] == "none" else f"sideman {name}"
    return Port(name, active, state["activity"][name], linked or own, trouble)
