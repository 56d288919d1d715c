"""Finds peers and packages on demand, so that a missing one affects only its benchmark."""

import importlib
import importlib.util
import shutil
import sys
from types import ModuleType


def is_installed(name: str) -> bool:
    return importlib.util.find_spec(name) is not None


def how_to_install(*names: str) -> str:
    return f"{sys.executable} -m pip install {' '.join(names)}"


def require(*names: str) -> None:
    """Ends the benchmark unless all of these packages are installed."""
    if missing := [name for name in names if not is_installed(name)]:
        raise SystemExit(
            f"this benchmark needs {' and '.join(missing)}; run: {how_to_install(*missing)}"
        )


def load(name: str) -> ModuleType:
    require(name)
    return importlib.import_module(name)


def has_program(name: str) -> bool:
    """Returns whether an optional peer is on the PATH, and says so if it is not."""
    if not (found := shutil.which(name) is not None):
        print(f"{name} is left out; install the package {name}", file=sys.stderr)
    return found
