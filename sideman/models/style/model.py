"""The DBN-GA-HMM as it runs: a network hears textures, and an HMM for each style scores them.

The network gives each frame's posterior over every style's textures. Divided by their priors these
stand in for likelihoods, and each HMM state emits its own mixture of its style's textures.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from sideman.errors import SidemanError
from sideman.models.odds import sigmoid, softmax

# Users' taught styles are in this format too: a new layout or frame must still read the old.
FORMAT = 1
# The class for whatever is none of a model's styles.
OTHER = ""


@dataclass(frozen=True, eq=False)
class StyleModel:
    """`styles` ends with OTHER. Each layer is a matrix with its bias as the last row."""

    styles: tuple[str, ...]
    mean: np.ndarray
    scale: np.ndarray
    first_layer: np.ndarray
    second_layer: np.ndarray
    output_layer: np.ndarray
    priors: np.ndarray  # style, texture
    starts: np.ndarray  # style, state
    transitions: np.ndarray  # style, state, next state
    mixtures: np.ndarray  # style, state, texture
    temperature: float = 1.0

    def textures(self, frames: np.ndarray) -> np.ndarray:
        """Scaled likelihoods by frame, style and texture."""
        hidden = activate((frames - self.mean) / self.scale, self.first_layer)
        hidden = activate(hidden, self.second_layer)
        logits = hidden @ self.output_layer[:-1] + self.output_layer[-1]
        posteriors = softmax(logits.astype(float))
        return np.maximum(posteriors, 1e-12).reshape(-1, *self.priors.shape) / self.priors

    def evidence(self, frames: np.ndarray) -> np.ndarray:
        """Each style's log-likelihood a frame. Frames overlap, so their sum would overcount."""
        emissions = np.einsum("fst,sqt->fsq", self.textures(frames), self.mixtures)
        return forward(self.starts, self.transitions, emissions) / len(frames)

    def probabilities(self, frames: np.ndarray) -> np.ndarray:
        return softmax(self.evidence(frames) / self.temperature)

    def to_bytes(self) -> bytes:
        return pack({field.name: np.asarray(getattr(self, field.name)) for field in fields(self)})

    @classmethod
    def read(cls, path: Path) -> "StyleModel":
        arrays = unpack(path, [field.name for field in fields(cls)])
        styles, temperature = arrays.pop("styles"), arrays.pop("temperature")
        # It is shipped in half precision, which numpy would convert again for every passage.
        arrays["first_layer"] = arrays["first_layer"].astype(np.float32)
        return cls(tuple(styles.tolist()), temperature=float(temperature), **arrays)


def forward(starts: np.ndarray, transitions: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """The forward algorithm, for any stack of HMMs. `emissions` runs over frames first."""
    expected, log_likelihood = starts, np.zeros(())
    for emission in emissions:
        belief = expected * emission
        total = belief.sum(axis=-1, keepdims=True)
        log_likelihood = log_likelihood + np.log(total[..., 0])
        expected = ((belief / total)[..., None, :] @ transitions)[..., 0, :]
    return log_likelihood


def activate(inputs: np.ndarray, layer: np.ndarray) -> np.ndarray:
    return sigmoid(inputs @ layer[:-1] + layer[-1])


def pack(arrays: dict[str, np.ndarray]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, **{"format": np.array(FORMAT), **arrays})  # type: ignore[arg-type]
    return file.getvalue()


def unpack(path: Path, names: list[str]) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if archive["format"] != FORMAT:
                raise SidemanError(f"{path} is from another version of sideman")
            return {name: archive[name] for name in names}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise SidemanError(f"{path} is damaged") from error
