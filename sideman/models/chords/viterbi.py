"""The best way through a run of states, when all changes at a step cost the same."""

import numpy as np


def best_path(worth: np.ndarray, change_gain: np.ndarray) -> np.ndarray:
    """The states with the most `worth` [step, state], given a gain for changing into each step.

    In a tie a state stays, and otherwise the lowest wins.
    """
    moves = np.empty(worth.shape, bool)
    leading = []
    scores = np.zeros(worth.shape[1])
    for step, gain in enumerate(change_gain.tolist()):
        first, second = (-scores).argsort(kind="stable")[:2].tolist()
        leading.append((first, second))
        moved = np.full(len(scores), scores[first] + gain)
        moved[first] = scores[second] + gain
        np.greater(moved, scores, out=moves[step])
        scores = np.maximum(moved, scores) + worth[step]
    path = [int(scores.argmax())]
    for step in range(len(worth) - 1, 0, -1):
        first, second = leading[step]
        path.append((second if path[-1] == first else first) if moves[step, path[-1]] else path[-1])
    return np.array(path[::-1])
