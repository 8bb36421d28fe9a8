"""Tagging style with a deep belief network and genetically started HMMs. See CARD.md."""

from sideman.models.style.steady import SteadyTagger
from sideman.models.style.taggers import forget, style_names
from sideman.models.style.tagging import keyboard_part, tag, tag_file
from sideman.models.style.verdict import UNSURE, Stretch, Tag

__all__ = [
    "UNSURE",
    "SteadyTagger",
    "Stretch",
    "Tag",
    "forget",
    "keyboard_part",
    "style_names",
    "tag",
    "tag_file",
]
