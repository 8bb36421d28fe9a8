"""What the studio remembers from one start to the next."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from sideman.errors import SidemanError
from sideman.storage import home, write_atomically

FORMAT = 1


@dataclass
class Memory:
    """`song` is the path of the song that was open, if it has one.
    `microphone` is the name of the one that was last recorded from."""

    welcomed: bool = False
    dark: bool = True
    view: str = "compose"
    song: str = ""
    microphone: str = ""

    @classmethod
    def load(cls) -> "Memory":
        """Nothing here is worth refusing to start for, unless saving would spoil a newer file."""
        memory = cls()
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            stored = json.loads(_path().read_bytes())
            if stored["format"] > FORMAT:
                raise SidemanError(f"a newer sideman wrote {_path()}; upgrade, or delete it")
            for field in fields(cls):
                if type(stored.get(field.name)) is field.type:
                    setattr(memory, field.name, stored[field.name])
        return memory

    def save(self) -> None:
        home().mkdir(parents=True, exist_ok=True)
        write_atomically(_path(), json.dumps({"format": FORMAT, **asdict(self)}).encode() + b"\n")


def _path() -> Path:
    return home() / "studio.json"
