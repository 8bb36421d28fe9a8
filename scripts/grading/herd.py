"""The selfish-herd search (the paper's equations 11 to 35), and random search to measure it by.

Both look in the unit cube for the place where `cost` is least, and ask `budget` times.
"""

from collections.abc import Callable

import numpy as np

Cost = Callable[[np.ndarray], float]
_ANIMALS = 30


def random_search(cost: Cost, size: int, budget: int, rng: np.random.Generator) -> np.ndarray:
    return min(rng.random((budget, size)), key=cost)


def herd_search(cost: Cost, size: int, budget: int, rng: np.random.Generator) -> np.ndarray:
    prey = int(_ANIMALS * rng.uniform(0.7, 0.9))
    places, best, least, worst = rng.random((_ANIMALS, size)), np.zeros(size), np.inf, -np.inf
    for _ in range(budget // _ANIMALS):
        costs = np.array([cost(place) for place in places])
        if costs.min() < least:
            best, least = places[costs.argmin()].copy(), costs.min()
        worst = max(worst, costs.max())
        survival = (worst - costs + 1e-9) / (worst - least + 1e-9)
        herd, pack = places[:prey], places[prey:]
        danger = np.average(pack, axis=0, weights=survival[prey:])
        herd = _move_herd(herd, survival[:prey], danger, best, rng)
        pack = _pursue(pack, herd, survival[:prey], rng)
        herd = _kill_and_restore(herd, survival[:prey], pack, survival[prey:], rng)
        places = np.clip(np.vstack([herd, pack]), 0, 1)
    return best


def _nearness(place: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The squared distance is taken for each dimension, or in many of them nothing would pull."""
    return np.exp(-((others - place) ** 2).mean(axis=-1))


def _move_herd(
    herd: np.ndarray,
    survival: np.ndarray,
    danger: np.ndarray,
    best: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    leader, centre = survival.argmax(), np.average(herd, axis=0, weights=survival)
    moved = herd.copy()
    for index, (place, own) in enumerate(zip(herd, survival, strict=True)):

        def pull(towards: np.ndarray, worth: float = 1, place: np.ndarray = place) -> np.ndarray:
            return 2 * rng.random() * worth * _nearness(place, towards) * (towards - place)

        if index == leader:
            moved[index] += -pull(danger) if own >= 1 else pull(best)
        elif own < rng.random():
            way = rng.normal(size=len(place))
            moved[index] += pull(best) + 2 * rng.random() * (1 - own) * way / np.linalg.norm(way)
        elif own >= survival.mean():
            neighbour = np.argmax(_nearness(place, herd) * (survival > own))
            moved[index] += pull(herd[leader], survival[leader])
            moved[index] += pull(herd[neighbour], survival[neighbour])
        else:
            moved[index] += pull(centre, survival.mean())
    return moved


def _choose(odds: np.ndarray, rng: np.random.Generator, count: int | None = None) -> np.ndarray:
    return rng.choice(len(odds), count, p=odds / odds.sum())


def _pursue(
    pack: np.ndarray, herd: np.ndarray, survival: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    quarry = [_choose((1 + 1e-9 - survival) * _nearness(place, herd), rng) for place in pack]
    return pack + 2 * rng.random((len(pack), 1)) * (herd[quarry] - pack)


def _kill_and_restore(
    herd: np.ndarray,
    survival: np.ndarray,
    pack: np.ndarray,
    strength: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    alive, size = np.ones(len(herd), dtype=bool), herd.shape[1]
    for place, own in zip(pack, strength, strict=True):
        # Equation 33 gives a radius of a half in the unit cube.
        threatened = alive & (survival < own) & (np.linalg.norm(herd - place, axis=1) <= 0.5)
        if threatened.any():
            alive[_choose(threatened * (1 + 1e-9 - survival) * _nearness(place, herd), rng)] = False
    for dead in np.flatnonzero(~alive):
        herd[dead] = herd[_choose(alive * survival, rng, size), np.arange(size)]
    return herd
