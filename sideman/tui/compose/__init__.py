"""The Compose view: hearing a song, changing its chords, and hearing it again."""
