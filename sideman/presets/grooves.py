"""Finding grooves, ours and the user's, and choosing one that suits a song."""

import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from sideman.errors import SidemanError, describe
from sideman.music.meter import Meter
from sideman.presets.groove import Groove, parse_groove
from sideman.storage import home, read_limited, write_atomically

AUTO = "auto"
STYLES = ("pop", "jazz", "classical", "ragtime", "hymn")
_BUILT_IN = Path(__file__).with_name("groove_files")


def user_folder() -> Path:
    return home() / "grooves"


def load_grooves() -> dict[str, Groove]:
    """Every groove by name. A user's file takes the place of ours of the same name."""
    return {name: _read(name, path) for name, path in _files().items()}


def groove_file(name: str) -> Path:
    files = _files()
    return files[_known(name, files)]


def read_groove(name: str) -> Groove:
    """Reads that one file, so a mistake in another does no harm."""
    return _read(name.casefold(), groove_file(name))


def copy_groove(name: str, new_name: str) -> Path:
    """Puts a copy in the user's folder for them to edit; never over one of their own."""
    if not re.fullmatch(r"\w[\w -]{0,59}", new_name) or new_name.casefold() == AUTO:
        raise SidemanError(f"{new_name!r} can't name a groove; use letters, digits and dashes")
    source, path = groove_file(name), user_folder() / f"{new_name}.toml"
    if (taken := _files().get(new_name.casefold())) and taken.parent == path.parent:
        raise SidemanError(f"{taken} exists already; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, source.read_bytes())
    return path


def choose_groove(
    name: str,
    meter: Meter,
    bpm: float,
    style: str | None = None,
    grooves: Mapping[str, Groove] | None = None,
) -> Groove:
    """The groove called `name`; for `auto`, the one that best suits the metre, style and tempo.

    Given `grooves`, it chooses among them and reads no file.
    """
    if name.casefold() == AUTO:
        offered = [groove for groove in (grooves or load_grooves()).values() if groove.styles]
        if not offered:
            raise SidemanError("no groove lists the styles that it suits; choose one by name")
        if not any(style in groove.styles for groove in offered):
            style = "pop"
        return max(offered, key=lambda groove: _suitability(groove, meter, bpm, style))
    return grooves[_known(name, grooves)] if grooves else read_groove(name)


def _files() -> dict[str, Path]:
    # Names with a leading dot are editors' lock files and macOS's resource forks.
    found = {
        path.stem.casefold(): path
        for folder in (_BUILT_IN, user_folder())
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.casefold() == ".toml"
    }
    return dict(sorted(found.items()))


def _known(name: str, names: Mapping[str, object]) -> str:
    if name.casefold() not in names:
        raise SidemanError(f"there is no groove called {name!r}; there are: {', '.join(names)}")
    return name.casefold()


def _read(name: str, path: Path) -> Groove:
    try:
        groove = parse_groove(name, read_limited(path, 1, "groove").decode("utf-8-sig"))
        for style in set(groove.styles).difference(STYLES):
            _refuse_if_misspelt(style)
        return groove
    except UnicodeDecodeError as error:
        raise SidemanError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except (SidemanError, OSError) as error:
        raise SidemanError(f"{path}: {describe(error)}") from error


def _refuse_if_misspelt(style: str) -> None:
    """Any other word may be a style that is yet to be taught, and any at all one that has been."""
    close = get_close_matches(style, STYLES, n=1, cutoff=0.75)
    if close and not any((home() / "styles").glob("*.npz")):
        raise SidemanError(f"styles: {style!r} is not a style; did you mean {close[0]!r}?")


def _suitability(groove: Groove, meter: Meter, bpm: float, style: str | None) -> float:
    """Metre counts for more than style, and style for more than tempo."""
    own = groove.meters[0]
    if meter in groove.meters:
        fit = 20
    elif own.is_compound == meter.is_compound:
        # Four beats can be regrouped into any bar; a waltz stays a waltz.
        fit = 10 + 2 * (len(own.pulses) != 3)
    else:
        fit = 0
    slowest, fastest = groove.tempo
    bpm = max(bpm, 1)
    outside = max(0, math.log2(slowest / bpm), math.log2(bpm / fastest))
    off_centre = abs(math.log2(bpm / math.sqrt(slowest * fastest)))
    return fit + 5 * (style in groove.styles) - 4 * outside - 0.1 * off_centre
