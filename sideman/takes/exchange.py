"""Takes into and out of the library as MIDI files, and mending the library's own files."""

from datetime import datetime
from pathlib import Path

from sideman.audio.decoding import is_audio
from sideman.errors import SidemanError, describe
from sideman.models.transcription import Progress, Source, transcribe
from sideman.music.midi_events import NotMidiError
from sideman.music.midi_reader import parse_midi
from sideman.music.midi_writer import midi_bytes
from sideman.music.performance import Performance
from sideman.music.reading import MAX_MIDI_MB
from sideman.storage import read_limited, write_atomically
from sideman.suffixes import MIDI_SUFFIXES
from sideman.takes.doubts import pack_doubts
from sideman.takes.library import Library, Problem
from sideman.takes.locks import locked
from sideman.takes.take import NewerTakeError, Take, new_id, sidecar_bytes

_RECORDINGS = "recordings"


def import_take(
    library: Library, path: Path, source: Source | None = None, progress: Progress | None = None
) -> Take:
    """Copies in a MIDI file, or the notes heard in a recording, named and dated as the file is.
    A file that is here already, or in the trash, gives the take that it became."""
    if is_audio(path):
        heard = transcribe(path, source, progress)
        content, doubts = midi_bytes(heard.piece()), pack_doubts(heard)
    else:
        content, doubts = read_limited(path, MAX_MIDI_MB, "MIDI file"), None
    try:
        take = _described(path, content)
    except NotMidiError as error:
        raise SidemanError(
            "a take must be a MIDI file or a recording; "
            "give a score to a take with `sideman takes reference TAKE FILE`"
        ) from error
    take = take._replace(id=new_id(take.when, content), name=path.stem, doubts=doubts)
    if library.trash.midi_path(take).exists() and not library.midi_path(take).exists():
        library.restore(take)
    library.add(take, content)
    return library.change(take, imported_at=datetime.now().astimezone().isoformat())


def new_recording(library: Library) -> Path:
    """Where a microphone's sound can wait for `import_recording`."""
    (folder := library.folder / _RECORDINGS).mkdir(parents=True, exist_ok=True)
    return folder / f"{new_id(datetime.now())}.wav"


def import_recording(
    library: Library, path: Path, source: Source | None = None, progress: Progress | None = None
) -> Take:
    """As `import_take`. A file from `new_recording` is deleted once its notes are safe."""
    try:
        take = import_take(library, path, source, progress)
    except SidemanError as error:
        raise SidemanError(f"{error}; the sound is kept in {path}") from error
    if path.parent != library.folder / _RECORDINGS:
        return take
    path.unlink()
    return library.change(take, name="")


def _described(path: Path, content: bytes) -> Take:
    played = Performance.of(parse_midi(content))
    if not len(played):
        raise SidemanError("the file has no notes")
    played_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return Take(
        id=path.stem,
        played_at=played_at.isoformat(timespec="milliseconds"),
        notes=len(played),
        length_s=round(float(played.end_s.max() - played.onset_s[0]), 2),
    )


def export_take(library: Library, take: Take, target: Path, *, overwrite: bool = False) -> Path:
    """Copies the take's MIDI file to `target`, or into it if it is a folder."""
    if target.is_dir():
        target /= f"{take.file_stem}.mid"
    if library.folder.resolve() in target.resolve().parents:
        raise SidemanError(f"{target} is inside the library; name another place")
    if target.suffix.lower() not in MIDI_SUFFIXES:
        raise SidemanError(f"takes are MIDI, so end {target} with .mid, or with / for a folder")
    if target.exists() and not overwrite:
        raise SidemanError(f"{target} exists; name another file, or add --force")
    write_atomically(target, library.midi_path(take).read_bytes())
    return target


def repair(library: Library) -> list[Take | Problem]:
    """Gives each MIDI file with a lost or damaged sidecar a new one, and sets the old aside."""
    results: list[Take | Problem] = []
    with locked(library.folder):
        for path in sorted(library.folder.glob("[!.]*.mid")):
            try:
                if _needs_sidecar(library, path.stem):
                    take = _described(path, read_limited(path, MAX_MIDI_MB, "MIDI file"))
                    sidecar = library.sidecar_path(take.id)
                    if sidecar.exists():
                        sidecar.replace(sidecar.with_suffix(".damaged"))
                    write_atomically(sidecar, sidecar_bytes(take))
                    results.append(take)
            except (SidemanError, OSError) as error:
                results.append(Problem(path, describe(error)))
    return results


def _needs_sidecar(library: Library, take_id: str) -> bool:
    try:
        library.get(take_id)
    except NewerTakeError:
        raise
    except SidemanError:
        return True
    return False
