"""Notes, time, keys, chords and sections, and the files that hold them.

`start` and `end` count quarter notes from the file's tick 0. Names that end in `_s` are seconds.
Pitches are MIDI numbers, pitch classes run from 0 (C) to 11, and channels from 0 to 15.
"""
