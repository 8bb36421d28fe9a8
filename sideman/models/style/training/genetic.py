"""A genetic search whose mutations come from a chaotic map and not from a bell curve."""

from collections.abc import Callable

import numpy as np

POPULATION = 24
GENERATIONS = 30
# The map is chaotic with these, and settles into a cycle with a gain of 1.
_DAMPING, _GAIN = 0.7, 5.0
_MUTATION_RATE = 0.3


def feedback(state: np.ndarray) -> np.ndarray:
    return 2 * np.tanh(_GAIN * state) * np.exp(-3 * state**2)


def chaotic_step(state: np.ndarray) -> np.ndarray:
    return _DAMPING * state - feedback(state)


def evolve(
    fitness: Callable[[np.ndarray], np.ndarray], genes: int, rng: np.random.Generator
) -> np.ndarray:
    """The fittest genome found. `fitness` scores a whole population, a genome a row."""
    population = rng.standard_normal((POPULATION, genes))
    chaos = rng.uniform(-1, 1, population.shape)
    for scale in np.linspace(1.0, 0.2, GENERATIONS):
        scores = fitness(population)
        # Tournaments look only at rank, so no one genome can swamp the next generation.
        one, other = rng.integers(POPULATION, size=(2, 2, POPULATION))
        mothers, fathers = population[np.where(scores[one] > scores[other], one, other)]
        children = np.where(rng.random(population.shape) < 0.5, mothers, fathers)
        chaos = chaotic_step(chaos)
        children += scale * feedback(chaos) * (rng.random(population.shape) < _MUTATION_RATE)
        children[0] = population[scores.argmax()]
        population = children
    return population[fitness(population).argmax()]
