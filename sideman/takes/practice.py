"""Reviewing the library's takes: marks, style, passage and reference, kept in the sidecars."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sideman.errors import SidemanError, describe
from sideman.models.rating import Marks
from sideman.models.style import style_names, tag
from sideman.models.style.tagging import keyboard_part
from sideman.models.transcription import Heard
from sideman.music.meter import Meter
from sideman.music.performance import Performance
from sideman.storage import write_atomically
from sideman.takes.doubts import with_doubts
from sideman.takes.library import Library, Listing, Problem
from sideman.takes.passages import is_same_passage, likely_passages, sketch
from sideman.takes.progress import passage_of
from sideman.takes.reference import Reference, is_written, read_reference
from sideman.takes.review import Review, review
from sideman.takes.take import Take


def reference_of(library: Library, take: Take) -> Reference | None:
    if take.reference is None:
        return None
    return read_reference(library.reference_folder / Path(take.reference).name)


def title_and_meter(library: Library, take: Take) -> tuple[str, Meter | None]:
    """For a song made of the take. The metre is its reference's, where that has one."""
    meter = None
    # A damaged reference is reported when the take is reviewed.
    with suppress(SidemanError):
        if reference := reference_of(library, take):
            stated = reference.piece.meters.main(reference.piece.end)
            # Free playing is saved as 4/4, whatever was played.
            meter = stated if stated != Meter() or is_written(reference.piece) else None
    return take.name or f"Idea of {take.when:%d %b %H:%M}", meter


def playing_of(library: Library, take: Take) -> Performance | Heard:
    return _as_heard(Performance.of(library.piece(take)), take)


def _as_heard(played: Performance, take: Take) -> Performance | Heard:
    return played if take.doubts is None else with_doubts(played, take.doubts)


def review_take(library: Library, take: Take) -> Review:
    """The full review, against the take's reference if it has one. Nothing is saved."""
    return review(playing_of(library, take), reference_of(library, take))


def review_both(library: Library, first: Take, second: Take) -> tuple[Review, Review]:
    """Two reviews that can be compared, because both are against one reference or against none."""
    reference = reference_of(library, second) or reference_of(library, first)
    one, other = (playing_of(library, take) for take in (first, second))
    return review(one, reference), review(other, reference)


def review_pending(
    library: Library, takes: Sequence[Take] | None = None
) -> Iterator[Take | Problem]:
    """Files and reviews whatever is waiting, oldest first, yielding each take as it is saved.
    A caller that has just listed the library can give its `takes`."""
    if takes is None:
        takes, problems = library.listing()
        yield from problems
    known = list(takes)
    for index, take in enumerate(takes):
        if not take.reviewed:
            if isinstance(result := file_review(library, take, known), Take):
                known[index] = result
            yield result


def reviewed(library: Library, listing: Listing) -> Listing:
    """The listing as it is once nothing waits for its review."""
    results = list(review_pending(library, listing.takes))
    saved = {result.id: result for result in results if isinstance(result, Take)}
    return Listing(
        [saved.get(take.id, take) for take in listing.takes],
        listing.problems + [result for result in results if isinstance(result, Problem)],
    )


def file_review(library: Library, take: Take, others: Sequence[Take]) -> Take | Problem:
    """Reviews one take into its sidecar, and finds its passage among the `others`."""
    try:
        return _save_review(library, library.get(take.id), others)
    except (SidemanError, OSError) as error:
        return Problem(library.midi_path(take), describe(error))


def _save_review(library: Library, take: Take, takes: Sequence[Take]) -> Take:
    piece = library.piece(take)
    played = Performance.of(piece)
    if take.passage is None:
        own_sketch = sketch(played)
        kin = _same_passage(library, played, likely_passages(own_sketch, takes)) or take
        take = library.change(take, sketch=own_sketch, passage=kin.passage or take.id)
        if kin.reference and not take.reference:
            take = library.change(take, reference=kin.reference)
    result = review(_as_heard(played, take), reference_of(library, take))
    # Unrounded, or a list that rounds them again would differ from the review.
    marks = result.marks._asdict() if result.marks else dict.fromkeys(Marks._fields)
    accuracy = round(result.comparison.accuracy, 3) if result.comparison else None
    style = tag(keyboard_part(piece)).style
    saved = library.change(
        take, reviewed=True, style=style, accuracy=accuracy, grade=result.grade, **marks
    )
    # The user may have set another reference in the meantime.
    return saved if saved.reference == take.reference else _save_review(library, saved, takes)


def _same_passage(library: Library, played: Performance, candidates: list[Take]) -> Take | None:
    for other in candidates:
        # A damaged take is reported when it is opened for its own sake.
        with suppress(SidemanError, OSError):
            if is_same_passage(played, Reference.of(library.piece(other))):
                return other
    return None


def correct_style(library: Library, take: Take, style: str | None) -> Take:
    """The user's word outlasts any later review. None goes back to the tagger's."""
    if style is not None and style not in style_names():
        raise SidemanError(f"{style!r} is not a style; choose from {', '.join(style_names())}")
    return library.change(take, own_style=style)


def set_reference(library: Library, take: Take, source: Path | Take | None) -> list[Take]:
    """Gives every take of this passage, and those still to come, a reference or none.

    The library keeps its own copy. The takes are returned marked as waiting for `review_pending`.
    """
    name = _keep_reference(library, take, source) if source else None
    passage = passage_of(library.get(take.id), library.listing().takes)
    return [library.change(other, reference=name, reviewed=False) for other in passage.takes]


def _keep_reference(library: Library, take: Take, source: Path | Take) -> str:
    path = library.midi_path(source) if isinstance(source, Take) else source
    reference = read_reference(path)
    if review(playing_of(library, take), reference).unmarked == "another piece":
        raise SidemanError(f"the take sounds like another piece than {path.name}")
    content = path.read_bytes()
    title = re.sub(r"\W+", "-", path.stem)[:40]
    name = f"{title}-{hashlib.sha256(content).hexdigest()[:8]}{path.suffix[:10]}"
    library.reference_folder.mkdir(exist_ok=True)
    write_atomically(library.reference_folder / name, content)
    return name
