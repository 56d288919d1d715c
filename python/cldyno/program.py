"""Finds the program, and asks it for its options."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from .errors import ENVIRONMENT, Error


@dataclass(frozen=True)
class Option:
    flag: str
    placeholder: str  # as in the help, such as NAME=FILE; empty if the option takes no value
    repeatable: bool


def installed_program() -> str:
    beside = Path(__file__).parent / "bin" / "cldyno"
    if not beside.exists():
        # After `pip install -e`, the Python files stay in the checkout, apart from the program.
        for distribution in metadata.distributions(name="cldyno"):
            return str(distribution.locate_file("cldyno/bin/cldyno"))
    return str(beside)


def program_path() -> str:
    path = os.environ.get("CLDYNO_PROGRAM") or installed_program()
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        raise Error(
            f"there is no program at {path}; install the package with pip, "
            "or set CLDYNO_PROGRAM to a cldyno that you have built",
            ENVIRONMENT,
        )
    return os.path.abspath(path)


@cache
def options_of(program: str) -> dict[str, dict[str, Option]]:
    """Returns each command's options, by their names as keywords."""
    answer = subprocess.run([program, "--describe-options"], capture_output=True, text=True)
    if answer.returncode != 0:
        raise Error(
            f"{program} does not start: {answer.stderr.strip()}; "
            "install the library that it lacks, or install the package again",
            ENVIRONMENT,
        )
    return {
        command: {flag.lstrip("-").replace("-", "_"): Option(flag, *rest) for flag, *rest in rows}
        for command, rows in json.loads(answer.stdout).items()
    }
