"""A band-mate between your MIDI keyboard and any DAW."""
