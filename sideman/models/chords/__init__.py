"""Chords for a melody: the networks for form, progression, colouring and voicing. See CARD.md."""

from sideman.models.chords.harmony import Harmony, Taste, harmonize, rank_chords
from sideman.models.chords.voicing import voice

__all__ = ["Harmony", "Taste", "harmonize", "rank_chords", "voice"]
