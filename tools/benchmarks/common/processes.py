"""Runs other programs, sets their environment, and reads their use of memory."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def output_of(command: list[str], folder: Path | None = None) -> str:
    """Returns a command's standard output. A failure ends the benchmark."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        said = done.stderr[-2000:] + done.stdout[-2000:]
        raise SystemExit(f"{shlex.join(command)} failed with status {done.returncode}:\n{said}")
    return done.stdout


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def environment(**values: str) -> Iterator[None]:
    """Sets environment variables for the commands that run inside the block."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def empty_caches(*others: str) -> Iterator[None]:
    """Points the drivers' caches, and the variables named in `others`, at an empty folder."""
    names = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", *others)
    with scratch() as cache, environment(**dict.fromkeys(names, str(cache))):
        yield


def while_running(command: list[str], interval: float) -> Iterator[int]:
    """Runs a command, and yields its process id every `interval` seconds until it ends."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            yield process.pid
            time.sleep(interval)
    if process.returncode != 0:
        raise SystemExit(f"{shlex.join(command)} failed with status {process.returncode}")


def children_of(pid: int) -> list[int]:
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False)
    return [int(child) for child in found.stdout.split()]


def peak_resident_bytes(pid: int) -> int:
    """Returns one process's peak resident memory, or 0 if it has ended."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    except (OSError, IndexError):
        return 0
