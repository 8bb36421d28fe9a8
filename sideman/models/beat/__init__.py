"""Finding the beat of free playing. See CARD.md."""

from sideman.models.beat.free_time import on_the_beat

__all__ = ["on_the_beat"]
