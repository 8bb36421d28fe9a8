"""The live band: a pure engine, the daemon that wires it to MIDI ports, and its client.

Importing this package or its client loads nothing heavy.
"""
