"""Builds applications, edits their captures, and runs them with a replacement."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .common.bench import KERNELS, Bench, Json
from .common.processes import environment, output_of, scratch

# A run that takes longer than this many seconds has hung.
TIME_LIMIT = 180


@dataclass
class Run:
    """This is one run of `record --replace`. It has no report if the application did not start."""

    status: int
    output: str
    messages: str
    application: Json | None

    @property
    def replacement(self) -> Json:
        assert self.application is not None
        replacement: Json = self.application["replacements"][0]
        return replacement


@contextmanager
def workspace(bench: Bench) -> Iterator[Path]:
    """Yields an empty folder, chooses the applications' device, and pins the driver's cache.

    PoCL's cache would otherwise move whenever a benchmark changes XDG_CACHE_HOME.
    """
    with scratch() as folder:
        pocl = os.environ.get("POCL_CACHE_DIR", str(folder / "pocl"))
        cache, device = str(folder / "cache"), bench.options.device
        with environment(CLDYNO_TEST_DEVICE=device, POCL_CACHE_DIR=pocl, XDG_CACHE_HOME=cache):
            yield folder


def compiled(source: str, folder: Path, *flags: str) -> Path:
    """Compiles a C++ file of tools/kernels, and returns the program."""
    program = folder / Path(source).stem
    compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-O2", "-pthread"]
    output_of([*compiler, str(KERNELS / source), "-o", str(program), *flags])
    return program


def edited(text: str, edits: Mapping[str, str]) -> str:
    """Replaces pieces of a text. A piece that is missing ends the benchmark."""
    for old, new in edits.items():
        if old not in text:
            raise SystemExit(f"there is no '{old}' to edit; adapt the edit to this text:\n{text}")
        text = text.replace(old, new)
    return text


def capture(bench: Bench, launch: str, command: list[str], folder: Path) -> Path:
    """Captures a launch, given as KERNEL or KERNEL:N, in an empty folder. Returns the capture."""
    output_of(bench.command("record --capture", launch, "-o", str(folder), "--", *command))
    if not (found := list(folder.glob("*/capture.toml"))):
        raise SystemExit(f"{command[0]} did not launch {launch}; see `cldyno record` on it")
    return found[0].parent


def run_replaced(bench: Bench, captures: list[Path], command: list[str]) -> Run:
    """Runs an application with these captures in place of its kernel."""
    with scratch() as folder:
        report = folder / "report.json"
        flags = [f"--replace={path}" for path in captures]
        words = bench.command("record", f"--json={report}", *flags, "--", *command)
        try:
            # A failed check saves a capture in the current folder.
            done = subprocess.run(
                words, cwd=folder, capture_output=True, text=True, check=False, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired as error:
            raise SystemExit(str(error)) from None
        application = json.loads(report.read_text()).get("application") if report.exists() else None
    if application is None and (done.stdout or not 1 <= done.returncode <= 8):
        raise SystemExit(
            f"{shlex.join(words)} gave no report, and status {done.returncode}:\n{done.stderr}"
        )
    return Run(done.returncode, done.stdout, done.stderr, application)
