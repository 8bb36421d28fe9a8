import numpy as np
import pytest

from sideman.models.style.note_frames import note_frames
from sideman.models.style.taggers import load_tagger
from sideman.models.style.training.genetic import chaotic_step, evolve
from sideman.models.style.training.hmm import TextureHMM, train_hmm
from tests.models.style.playing import STYLES, play


@pytest.mark.parametrize("style", STYLES)
def test_tagging_scores_a_clip_as_hmmlearn_does(style):
    model, frames = load_tagger().shipped, note_frames(play(style, length_s=20))
    hmms = map(TextureHMM, model.starts, model.transitions, model.mixtures)
    scores = [hmm.score(model.textures(frames)[:, index]) for index, hmm in enumerate(hmms)]
    assert model.evidence(frames) * len(frames) == pytest.approx(scores)


def test_the_order_of_the_frames_matters_to_the_shipped_hmms():
    model = load_tagger().shipped
    first, second = (note_frames(play(style))[0] for style in STYLES[:2])
    steady = model.evidence(np.array([first, first, second, second]))
    assert steady != pytest.approx(model.evidence(np.array([first, second, first, second])))


def test_training_finds_that_textures_follow_each_other_in_a_cycle():
    rng = np.random.default_rng(0)
    cycles = [np.eye(3)[(start + np.arange(4 + start)) % 3] + 0.01 for start in [0, 1, 2] * 8]
    hmm = train_hmm(cycles, rng)
    assert hmm.score(cycles[0]) > hmm.score(cycles[0][::-1]) + 6


def test_the_mutations_are_chaotic():
    orbits = np.array([0.3, 0.3 + 1e-9])
    gaps = [np.ptp(orbits := chaotic_step(orbits)) for _ in range(200)]
    assert 0.5 < max(gaps) < 4


def test_evolution_beats_as_many_random_guesses():
    def fitness(genomes):
        return -((genomes - 1) ** 2).sum(axis=1)

    rng = np.random.default_rng(0)
    best = evolve(fitness, 24, rng)
    assert fitness(best[None])[0] > fitness(rng.standard_normal((750, 24))).max() / 3
