"""Where each input's output goes. Only a file that the user named is ever replaced."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sideman.errors import SidemanError
from sideman.storage import unused

NAME = "{name}"


class Destinations:
    def __init__(
        self,
        named: Sequence[str],
        inputs: Sequence[str],
        ending: str,
        *,
        by_default: bool,
        check: Callable[[Path], object],
        also: Iterable[Path | None] = (),
    ) -> None:
        """In a folder, or `by_default` beside its input, a file has the input's name and `ending`.
        `check` refuses a name that can't be written, and `also` are other files being read."""
        self._named, self._ending, self._by_default = named, ending, by_default
        self._kept: list[str | Path] = [*inputs, *filter(None, also)]
        self._claimed: set[Path] = set()
        for name in named:
            if not _is_folder(name):
                check(Path(name))
                if len(inputs) > 1 and NAME not in name:
                    example = NAME + str(Path(f"x{ending}").with_suffix(Path(name).suffix))[1:]
                    raise SidemanError(
                        f"{len(inputs)} inputs can't all go to {name}; "
                        f"name a folder, or a pattern such as {example}"
                    )

    @property
    def wanted(self) -> bool:
        return bool(self._named or self._by_default)

    def paths(self, source: Path) -> list[Path]:
        if not self.wanted:
            return []
        usual = source.stem + self._ending
        if not self._named:
            return unused(source.parent / usual)
        paths = []
        for name in self._named:
            if _is_folder(name):
                Path(name).mkdir(parents=True, exist_ok=True)
                paths += unused(Path(name, usual))
                continue
            path = Path(name.replace(NAME, source.stem))
            refuse_to_overwrite(path, self._kept)
            if path.resolve() in self._claimed:
                raise SidemanError(f"{path} was just written for another input of the same name")
            paths.append(path)
        return paths

    def claim(self, path: Path) -> None:
        """`path` has been written, and no later input may replace it."""
        self._claimed.add(path.resolve())


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise SidemanError(f"{output} is an input, so it won't be overwritten; name another output")


def _is_folder(name: str) -> bool:
    return name.endswith(("/", "\\")) or Path(name).is_dir()
