"""Grooves and controller mappings as data, and the arranger that plays the grooves."""
