"""The keys of the Takes view, in the order of the help and the footer."""

from sideman.tui.view import key

KEYS = [
    key("space,enter", "play", "Play from this bar, or stop", "Play"),
    key("x", "switch", "Switch to the other take at the same place", "Switch"),
    key("X", "rival", "Make this the other take; by default it is the one before"),
    key("v", "pane", "In a small window: show the notes, advice or plot", "Advice/plot"),
    key("slash", "search", "Search by name, style, reference or date", "Search", "/"),
    key("s", "ask('sort')", "Sort; so does a click on a heading", "Sort"),
    key("f,asterisk", "star", "Star or unstar", "Star"),
    key("n", "ask('name')", "Name the take", "Name"),
    key("r", "ask('reference')", "Name the written music, to see wrong notes", "Reference"),
    key("h", "harmonise", "Harmonise the take in Compose", "Harmonise"),
    key("y", "ask('style')", "Correct the style"),
    key("b", "band", "Hear takes with or without the band's chords"),
    key("e", "ask('export')", "Export the take as MIDI", "Export"),
    key("i", "ask('import')", "Import a file as a take"),
    key("R", "app.record", "Record a take from a microphone", "Record"),
    key("d,delete", "delete", "Move the take to the trash", "Delete"),
    key("u", "restore", "Bring back the take last deleted"),
    key("escape", "let_go", "Stop playing or importing, and drop the search", shown_as="esc"),
]
MOVES = [
    key("up", "step(-1)", "Move by take", shown_as="↑ ↓"),
    key("down", "step(1)", ""),
    key("left", "bar(-1)", "Move by bar", shown_as="← →"),
    key("right", "bar(1)", ""),
    key("pageup", "page(-1)", "Move by page", shown_as="pgup pgdn"),
    key("pagedown", "page(1)", ""),
    key("home", "go(0)", "Go to the first or the last take", shown_as="home end"),
    key("end", "go(1_000_000_000)", ""),
]
SIGNS = {
    "✕ ○": "A wrong note, and the right one",
    "?": "A note that was missed",
    "+": "An extra note",
    "< >": "A note held too short, and too long",
    "time": "How early or late the bar's notes began, on average",
    "loud": "How hard the bar was played",
    "x": "In the list, the other take",
    "★": "In the list, a starred take; in the plot, the best",
}
LEGEND = "✕ wrong  ○ meant  ? missed  + extra  < short  > long"
