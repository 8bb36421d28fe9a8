"""Train the network that finds verses and choruses, and measure it on the validation songs."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from scripts.chords import corpora, taggers
from sideman.models.chords.form import bar_spans, find_sections, form_features
from sideman.models.chords.tune import Tune, tune_of
from sideman.music.melody import Melody
from sideman.music.sections import Section


def names_by_bar(tune: Tune, sections: tuple[Section, ...]) -> np.ndarray:
    names = np.full(len(tune.sung), "", object)
    for span, section in zip(bar_spans(tune, sections), sections, strict=True):
        names[span.start : span.stop] = section.name
    return names


def pair_of(melody: Melody, trust: float) -> taggers.Pair:
    """The targets are: in a chorus, begins a section, and the weight of the first."""
    tune = tune_of(melody)
    names = names_by_bar(tune, melody.sections)
    begins = np.isin(range(len(names)), [span.start for span in bar_spans(tune, melody.sections)])
    weight = np.select([names == "chorus", names == "verse"], [1.2, 1], 0.3) * (tune.sung > 0)
    weight *= trust * ("chorus" in names)
    return form_features(tune), np.column_stack([names == "chorus", begins, weight]).astype("f4")


def sketches(melody: Melody) -> Iterator[Melody]:
    """The song, and what a writer might bring of it: from its first verse to each early chorus."""
    yield melody
    start = next((s.start for s in melody.sections if s.name == "verse"), None)
    ends = [s.end for s in melody.sections if s.name == "chorus" and s.start > (start or 0)]
    if start is None or len(melody.meters.changes) > 1:
        return
    for end in ends[:3:2]:
        notes, sections = (
            tuple(
                s._replace(start=s.start - start, end=s.end - start)
                for s in spans
                if start <= s.start < end
            )
            for spans in (melody.notes, melody.sections)
        )
        if notes:
            yield Melody(notes, melody.tempo, melody.meters, sections)


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    weight = torch.stack([targets[:, 2], torch.ones(len(targets))], 1)
    return binary_cross_entropy_with_logits(logits, targets[:, :2], weight)


def measure(melodies: list[Melody]) -> str:
    balanced, hits, claimed, true = [], 0, 0, 0
    for melody in melodies:
        tune = tune_of(melody)
        found = find_sections(tune)
        truth, said = names_by_bar(tune, melody.sections), names_by_bar(tune, found) == "chorus"
        verse, chorus = ((truth == name) & (tune.sung > 0) for name in ("verse", "chorus"))
        if verse.any() and chorus.any():
            balanced.append((said[chorus].mean() + 1 - said[verse].mean()) / 2)
        ours, theirs = ({s.start for s in sections[1:]} for sections in (found, melody.sections))
        hits, claimed, true = hits + len(ours & theirs), claimed + len(ours), true + len(theirs)
    f1 = 2 * hits / (claimed + true)
    return f"chorus {np.mean(balanced):.3f} ({len(balanced)} songs), starts F1 {f1:.3f}"


if __name__ == "__main__":
    args = taggers.arguments(__doc__, steps=500)
    training, validation = corpora.load(args.data)
    pairs = []
    for song in training:
        if song.melody.sections:
            # POP909's choruses are only rule-labelled.
            trust, copies = (1.0, 4) if song.corpus == "cocopops" else (0.5, 1)
            whole, *parts = (pair_of(melody, trust) for melody in sketches(song.melody))
            pairs += [whole, whole, *parts] * copies
    taggers.train(
        "form", pairs, loss_of, outputs=2, width=48, window=128, steps=args.steps, dropout=0.2
    )
    for corpus in ("cocopops", "pop909"):
        melodies = [song.melody for song in validation if song.corpus == corpus]
        print(corpus, "whole:", measure(melodies))
        print(
            corpus, "sketches:", measure([m for whole in melodies for m in [*sketches(whole)][1:2]])
        )
