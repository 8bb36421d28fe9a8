import numpy as np
import pytest

from sideman.models.chords.attention import distances
from sideman.models.chords.features import WIDTH
from sideman.models.chords.progression import network, no_past


@pytest.mark.parametrize("steps", [1, 2, 37, 128])
def test_step_by_step_play_equals_the_whole_with_the_future_masked(steps):
    chance = np.random.default_rng(steps)
    rows = (chance.random((1, steps, WIDTH)) < 0.1).astype(np.float32)
    chorus = chance.random((1, steps), np.float32)
    mask = distances(steps, causal=True)
    whole = network()(features=rows, distance=mask, chorus=chorus, past=no_past())["logits"]
    past = no_past()
    for step in range(steps):
        answer = network()(
            features=rows[:, step : step + 1],
            distance=distances(1, step),
            chorus=chorus[:, : step + 1],
            past=past,
        )
        past = np.concatenate([past, answer["present"]], axis=2)
        np.testing.assert_allclose(answer["logits"][0, 0], whole[0, step], atol=2e-3)
