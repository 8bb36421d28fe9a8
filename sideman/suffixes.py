"""The names of the files that sideman opens, for choosing among those in a folder."""

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi")
SCORE_SUFFIXES = (*MIDI_SUFFIXES, ".musicxml", ".mxl", ".xml")
AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".caf")
MUSIC_SUFFIXES = (*SCORE_SUFFIXES, *AUDIO_SUFFIXES)
CHART_SUFFIXES = (".txt", ".cho", ".chopro", ".chordpro", ".crd", ".pro")
# Recordings that can't be decoded. Whoever opens one is told how to convert it.
UNDECODED_SUFFIXES = (".m4a", ".aac", ".mp4", ".mov", ".wma", ".webm")
