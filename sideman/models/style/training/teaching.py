"""Learning the user's own styles from a folder with a subfolder of clips for each.

The new model tells those styles from OTHER, for which sideman ships sample frames of its own
styles. So nothing that it knew is forgotten, and one new style is enough.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sideman.audio.decoding import is_audio
from sideman.errors import SidemanError, describe
from sideman.models.style.audio_frames import audio_passages
from sideman.models.style.model import OTHER, StyleModel
from sideman.models.style.note_frames import note_frames
from sideman.models.style.passages import SHORT, find_flaw, note_passages
from sideman.models.style.taggers import MEDIA, Medium, taught_path
from sideman.models.style.tagging import keyboard_part
from sideman.models.style.training.background import read_background
from sideman.models.style.training.fitting import Clip, Recipe, balance, best_temperature, fit
from sideman.models.style.training.variation import varied_passage
from sideman.models.style.verdict import UNSURE
from sideman.music.reading import read_piece
from sideman.storage import write_atomically
from sideman.suffixes import MUSIC_SUFFIXES, UNDECODED_SUFFIXES

MIN_FILES = 3
FOLDS = 3
_SUFFIXES = (*MUSIC_SUFFIXES, *UNDECODED_SUFFIXES)
_CLIPS_A_FILE = 8
_RECIPE = Recipe(units=(96, 48), pretraining_steps=100, tuning_steps=300, hmm_clips=30)

# Told what is being done, the steps finished and the steps in all.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Example:
    """One file: its own passages, which it is tested on, and variations that only train."""

    style: str
    medium: Medium
    passages: list[np.ndarray]
    variations: list[np.ndarray] = field(default_factory=list)


@dataclass(frozen=True)
class Lesson:
    """`right` counts the `files` of each style that a model which never heard them got right."""

    medium: Medium
    files: dict[str, int]
    right: dict[str, int]

    @property
    def accuracy(self) -> float:
        return sum(self.right.values()) / sum(self.files.values())


def learn(
    folder: Path, progress: Progress, skipped: Callable[[Path, str], None]
) -> tuple[Lesson, ...]:
    """Replaces whatever was taught before, once all has gone well. Notes and audio learn apart."""
    rng = np.random.default_rng(0)
    files = _list_files(folder)
    examples = []
    for done, (style, path) in enumerate(files):
        progress("Reading clips", done, len(files))
        try:
            examples.append(_read_example(style, path, rng))
        except (SidemanError, OSError) as error:
            skipped(path, describe(error))
    groups = _group(examples, list(dict.fromkeys(style for style, _ in files)), folder, skipped)
    taught = {medium: _teach(own, medium, rng, progress) for medium, own in groups.items()}
    for medium, (model, _) in taught.items():
        taught_path(medium).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(taught_path(medium), model.to_bytes())
    for medium in set(MEDIA) - set(taught):
        taught_path(medium).unlink(missing_ok=True)
    return tuple(lesson for _, lesson in taught.values())


def _list_files(folder: Path) -> list[tuple[str, Path]]:
    files = []
    for subfolder in sorted(folder.iterdir()):
        style = " ".join(subfolder.name.lower().split())
        if not subfolder.is_dir() or style.startswith((".", "__macosx")):
            continue
        if style in (UNSURE, OTHER) or not style.isprintable():
            raise SidemanError(f"a style can't be called {subfolder.name!r}; rename that folder")
        files += [
            (style, path)
            for path in sorted(subfolder.rglob("*"))
            if path.suffix.lower() in _SUFFIXES and path.is_file() and path.name[0] != "."
        ]
    if not files:
        raise SidemanError(f"{folder} needs a subfolder of clips for each style, named after it")
    return files


def _read_example(style: str, path: Path, rng: np.random.Generator) -> Example:
    performance = None if is_audio(path) else keyboard_part(read_piece(path))
    passages = list(audio_passages(path) if performance is None else note_passages(performance))
    frames = [passage.frames for passage in passages if passage.frames is not None]
    if not frames:
        raise SidemanError(f"it is {passages[0].flaw if passages else SHORT}")
    frames = frames[:: 1 + len(frames) // (2 * _CLIPS_A_FILE)]
    if performance is None:
        return Example(style, "audio", frames)
    varied = [varied_passage(performance, rng) for _ in range(_CLIPS_A_FILE)]
    return Example(style, "notes", frames, [note_frames(v) for v in varied if not find_flaw(v)])


def _group(
    examples: list[Example], styles: list[str], folder: Path, skipped: Callable[[Path, str], None]
) -> dict[Medium, list[Example]]:
    groups: dict[Medium, list[Example]] = {}
    for style in styles:
        own = {m: [e for e in examples if (e.style, e.medium) == (style, m)] for m in MEDIA}
        if (most := max(map(len, own.values()))) < MIN_FILES:
            raise SidemanError(
                f"{style} needs {MIN_FILES} usable MIDI clips or {MIN_FILES} recordings, "
                f"and has {most}"
            )
        for medium, found in own.items():
            if len(found) >= MIN_FILES:
                groups.setdefault(medium, []).extend(found)
            elif found:
                kind = "recordings" if medium == "audio" else "MIDI clips"
                skipped(folder / style, f"its {kind}, since there are fewer than {MIN_FILES}")
    return groups


def _teach(
    examples: list[Example], medium: Medium, rng: np.random.Generator, progress: Progress
) -> tuple[StyleModel, Lesson]:
    """`examples` come style by style, so dealing them out gives every fold some of each."""
    styles = (*dict.fromkeys(example.style for example in examples), OTHER)
    # The user's jazz needn't be told from sideman's jazz.
    background = [
        c._replace(style=OTHER) for c in read_background(medium) if c.style not in styles[:-1]
    ]
    files, right = dict.fromkeys(styles[:-1], 0), dict.fromkeys(styles[:-1], 0)
    tested: list[Clip] = []
    evidence = []
    for fold in range(FOLDS):
        progress("Cross-validating", fold, FOLDS + 1)
        kept = [example for index, example in enumerate(examples) if index % FOLDS != fold]
        known = [clip for index, clip in enumerate(background) if index % FOLDS != fold]
        model = fit(_clips(kept) + known, styles, _RECIPE, rng)
        for example in examples[fold::FOLDS]:
            rows = [model.evidence(frames) for frames in example.passages]
            files[example.style] += 1
            right[example.style] += styles[np.mean(rows, axis=0).argmax()] == example.style
            tested += [Clip(frames, example.style) for frames in example.passages]
            evidence += rows
        tested += background[fold::FOLDS]
        evidence += [model.evidence(clip.frames) for clip in background[fold::FOLDS]]
    progress("Training", FOLDS, FOLDS + 1)
    truth = np.array([styles.index(clip.style) for clip in tested])
    temperature = best_temperature(np.array(evidence), truth, balance(tested))
    model = fit(_clips(examples) + background, styles, _RECIPE, rng)
    return replace(model, temperature=max(temperature, 1.0)), Lesson(medium, files, right)


def _clips(examples: list[Example]) -> list[Clip]:
    return [
        Clip(frames, example.style, source=str(index))
        for index, example in enumerate(examples)
        for frames in example.passages + example.variations
    ]
