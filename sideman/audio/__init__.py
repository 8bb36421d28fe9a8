"""Sound: the built-in synth, and playing it on the sound device."""
