"""The Live view: what the band is doing, large enough to read from the instrument."""
