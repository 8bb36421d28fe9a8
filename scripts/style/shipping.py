"""Writing a finished model into the package."""

from dataclasses import replace

import numpy as np

from scripts.style.material import CLASSES
from sideman.models.style.model import StyleModel
from sideman.models.style.taggers import WEIGHTS, Medium
from sideman.models.style.training.background import background_bytes
from sideman.models.style.training.fitting import Clip, draw
from sideman.storage import write_atomically

BACKGROUND_CLIPS = {"notes": 200, "audio": 80}


def ship(model: StyleModel, clips: list[Clip], medium: Medium, rng: np.random.Generator) -> None:
    # The first layer is nearly all of the file, and half precision is plenty for it.
    model = replace(model, first_layer=model.first_layer.astype(np.float16))
    samples = [c for style in CLASSES for c in draw(clips, style, BACKGROUND_CLIPS[medium], rng)]
    write_atomically(WEIGHTS / f"{medium}.npz", model.to_bytes())
    write_atomically(WEIGHTS / f"{medium}-background.npz", background_bytes(samples))
