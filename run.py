"""Run sideman from a clone, installing it into `.venv` first if need be.

python3 run.py demo     any sideman command
python3 run.py test     the tests; further words go to pytest
python3 run.py lint     ruff, mypy and the import rule
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
LINTS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def install(extras: str) -> None:
    """Does nothing if these extras were installed since `pyproject.toml` last changed."""
    stamp, project = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing sideman into {VENV}. This happens once, and takes a minute.", flush=True)
    if not (TOOLS / ("pip.exe" if os.name == "nt" else "pip")).exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [TOOLS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f"{ROOT}{extras}"]):
        sys.exit("The install failed; pip's message is above.")
    stamp.write_bytes(project)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (an older Python must get this far)
        sys.exit("sideman needs Python 3.11 or newer.")
    words = sys.argv[1:]
    if words[:1] == ["test"]:
        install("[test]")
        return subprocess.call([TOOLS / "pytest", *words[1:]], cwd=ROOT)
    if words[:1] == ["lint"]:
        install("[test,lint]")
        return max(subprocess.call([TOOLS / tool, *rest], cwd=ROOT) for tool, *rest in LINTS)
    install("")
    if os.name != "nt":
        # Signals such as Ctrl+C then reach sideman itself, which must release its notes.
        os.execv(TOOLS / "sideman", ["sideman", *words])
    return subprocess.call([TOOLS / "sideman", *words])


if __name__ == "__main__":
    sys.exit(main())
