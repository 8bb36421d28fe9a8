"""Why playing does not start the band. `sideman status` uses this, so it imports nothing."""

from typing import Any


def awaited(state: dict[str, Any]) -> tuple[str, str] | None:
    """The reason and the remedy, if the band is stopped and a note would leave it so."""
    if state["transport"] != "stopped" or state["mode"] == "off":
        return None
    if state["daw_leads"]:
        remedy = "Press Play there, or go on without it: `sideman control start`."
        return "a DAW has taken the lead, so notes don't start the band", remedy
    if not state["settings"]["start_on_note"]:
        return "start-on-note is off, so notes don't start the band", "Use `sideman control start`."
    return None
