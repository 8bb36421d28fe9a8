"""One style's HMM: started by the genetic search, and trained by hmmlearn's Baum-Welch."""

from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM, ConvergenceMonitor

from sideman.models.odds import softmax
from sideman.models.style.model import forward
from sideman.models.style.training.genetic import evolve

STATES = 3
MAX_ITERATIONS = 200
TOLERANCE_A_FRAME = 1e-4
# A small count for everything, so that nothing becomes impossible for not having been seen.
_PSEUDOCOUNT = 0.1


class TextureHMM(BaseHMM):  # type: ignore[misc]
    """Observes a frame's scaled likelihoods, one a texture. Each state emits a mixture of them."""

    def __init__(self, start: np.ndarray, transitions: np.ndarray, mixtures: np.ndarray) -> None:
        super().__init__(
            len(start),
            startprob_prior=1 + _PSEUDOCOUNT,
            transmat_prior=1 + _PSEUDOCOUNT,
            n_iter=MAX_ITERATIONS,
            params="stm",
            init_params="",
        )
        self.startprob_, self.transmat_, self.mixtures_ = start, transitions, mixtures

    def _get_n_fit_scalars_per_param(self) -> dict[str, int]:
        return {"s": self.startprob_.size, "t": self.transmat_.size, "m": self.mixtures_.size}

    def _compute_log_likelihood(self, textures: np.ndarray) -> np.ndarray:
        return np.log(textures @ self.mixtures_.T)

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        return {**super()._initialize_sufficient_statistics(), "mixtures": _PSEUDOCOUNT}

    def _accumulate_sufficient_statistics(
        self,
        stats: dict[str, Any],
        textures: np.ndarray,
        lattice: np.ndarray,
        posteriors: np.ndarray,
        *passes: np.ndarray,
    ) -> None:
        super()._accumulate_sufficient_statistics(stats, textures, lattice, posteriors, *passes)
        stats["mixtures"] += self.mixtures_ * ((posteriors / np.exp(lattice)).T @ textures)

    def _do_mstep(self, stats: dict[str, Any]) -> None:
        super()._do_mstep(stats)
        self.mixtures_ = stats["mixtures"] / stats["mixtures"].sum(axis=1, keepdims=True)


class _Monitor(ConvergenceMonitor):  # type: ignore[misc]
    """With pseudocounts the likelihood may dip a little at the end, which hmmlearn's would log."""

    def report(self, log_prob: float) -> None:
        self.history.append(log_prob)
        self.iter += 1


def train_hmm(
    sequences: list[np.ndarray], rng: np.random.Generator, *, genetic: bool = True
) -> TextureHMM:
    """Each sequence has a row a frame and a column a texture. Unless `genetic`, start anywhere."""
    lengths = [len(sequence) for sequence in sequences]
    textures = sequences[0].shape[1]
    # A frame that every texture explains with likelihood 1 changes no sequence's score.
    padded = np.ones((max(lengths), len(sequences), textures))
    for index, sequence in enumerate(sequences):
        padded[: len(sequence), index] = sequence

    def fitness(genomes: np.ndarray) -> np.ndarray:
        starts, transitions, mixtures = _express(genomes)
        emissions = padded[:, None] @ mixtures.transpose(0, 2, 1)
        return forward(starts[:, None], transitions[:, None], emissions).sum(axis=1)

    genes = STATES * (1 + STATES + textures)
    genome = evolve(fitness, genes, rng) if genetic else rng.standard_normal(genes)
    hmm = TextureHMM(*(parameter[0] for parameter in _express(genome[None])))
    hmm.monitor_ = _Monitor(TOLERANCE_A_FRAME * sum(lengths), MAX_ITERATIONS, verbose=False)
    return hmm.fit(np.vstack(sequences), lengths)


def _express(genomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Genes are logits, so that every genome is a valid HMM."""
    genes = genomes.reshape(len(genomes), STATES, -1)
    starts, transitions, mixtures = np.split(genes, [1, 1 + STATES], axis=2)
    return softmax(starts[..., 0]), softmax(transitions), softmax(mixtures)
