"""Chord charts as text: reading what people type and paste, and printing what reads back."""
