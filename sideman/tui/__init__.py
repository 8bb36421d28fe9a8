"""The studio in a terminal: a Textual app that is a client of the daemon."""
