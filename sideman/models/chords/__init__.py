"""Chords for a melody. Start at `harmony`, `voicing` or `live`; CARD.md describes the networks."""
