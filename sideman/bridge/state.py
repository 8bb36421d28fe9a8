"""What the engine is doing, as the plain values that clients show."""

from typing import Any

from sideman.bridge.engine import Engine
from sideman.music.chords import Chord, label
from sideman.music.keys import Key
from sideman.music.symbols import symbol

# The engine wakes just before each pulse, and not always on it.
_LOOK_AHEAD = 1 / 16


def current_key(engine: Engine) -> Key | None:
    conductor, mode = engine.conductor, engine.settings.mode
    chart = conductor.chart_in_hand
    heard = conductor.follower.key if mode == "melody" else None
    return engine.settings.key or (chart.key if chart else None) or heard


def describe_engine(engine: Engine, now: float) -> dict[str, Any]:
    conductor, settings, key = engine.conductor, engine.settings, current_key(engine)
    transport, band, chart, loop = (
        conductor.transport,
        conductor.band,
        conductor.chart,
        conductor.loop,
    )
    rolling = transport.run is not None
    position = transport.position(now) + _LOOK_AHEAD if rolling else 0.0
    bar = conductor.bar_at(position)
    if settings.mode == "chart" and chart and position >= 0:
        number = chart.index_at(position) + 1
    else:
        number = round(bar.start / bar.meter.length) + (position >= 0)
    held = settings.mode == "left-hand" and conductor.hand_chord
    return {
        "mode": settings.mode,
        "transport": ("count-in" if position < 0 else "playing") if rolling else "stopped",
        "daw_leads": transport.daw_leads,
        "tempo": round(transport.bpm if rolling or transport.daw_ticks(now) else settings.tempo, 1),
        "tempo_source": "daw" if transport.daw_ticks(now) else "own",
        "meter": str(bar.meter),
        "bar": number if rolling else None,
        "beat": max(1, sum(pulse <= position for pulse in bar.pulses)) if rolling else None,
        "beats": len(bar.pulses),
        "chord": _chord(held or (band.chord if rolling else None), key),
        "next_chord": _chord(_next_chord(engine, position), key),
        "key": str(key) if key else None,
        "section": band.section,
        "next_section": band.next_section,
        "style": conductor.style,
        "groove": band.groove.name,
        "intensity": conductor.intensity,
        "keys": sorted(conductor.manner.keys),
        "loop": loop and {**loop._asdict(), "known": conductor.follower.loop_chart is not None},
        "chart": chart and {"title": chart.title, "bars": len(chart.bars)},
        "learning": engine.remote.learning,
        "feedback": sorted(engine.feedback.looping),
        "settings": settings.as_json(),
    }


def _next_chord(engine: Engine, position: float) -> Chord | None:
    conductor = engine.conductor
    rolling = conductor.transport.run is not None
    if known := conductor.known(position):
        chart, origin = known
        within = position - origin
        return chart.chord_at(chart.next_change(within) if rolling and position >= 0 else 0)
    forecast = conductor.follower.forecast
    changes = rolling and engine.settings.mode == "melody" and forecast != conductor.band.chord
    return forecast if changes else None


def _chord(chord: Chord | None, key: Key | None) -> dict[str, str] | None:
    return {"label": label(chord, key), "symbol": symbol(chord, key)} if chord else None
