"""One call of the program, from Python's values to a report."""

import difflib
import os
import re
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .callbacks import Callbacks
from .errors import ENVIRONMENT, USAGE, Error
from .memory import PREFIX, MemoryFiles
from .messages import Messages
from .process import run_program
from .program import options_of, program_path
from .results import Report
from .words import Speller

INTERRUPTED = 130


def call(name: str, values: Sequence[Any], keywords: Mapping[str, Any]) -> Report:
    program = program_path()
    known = options_of(program)
    if name not in known:
        near = difflib.get_close_matches(name, known, n=1) or list(known)
        raise Error(f"there is no command '{name}'; use {' or '.join(near)}")
    options = dict(keywords)
    messages = Messages(options.pop("progress", None), quiet=options.pop("quiet", False))
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cldyno-"))
        files = MemoryFiles(folder, cleanup)
        if "json" in known[name] and not options.get("json"):
            options["json"] = f"{folder}/result.json"
        saved = options.get("json")
        speller = Speller(name, known[name], files)
        args = options.get("args")
        callbacks = Callbacks(files, args if isinstance(args, Mapping) else {})
        words = [program, name, *spell(values, options, speller, files, callbacks)]
        before = identity_of(saved)
        answer = None if name == "record" else callbacks.answer
        status, output = run_program(words, files.folder, answer, messages)
        text = output.decode(errors="replace")
        json = text if saved == "-" else ""
        if saved and identity_of(saved) != before:
            json = Path(saved).read_text(encoding="utf-8")
    report = Report(json, text, status, callbacks.outputs, render)
    raise_unless_reported(report, messages.errors)
    return report


def spell(
    values: Sequence[Any],
    options: dict[str, Any],
    speller: Speller,
    files: MemoryFiles,
    callbacks: Callbacks,
) -> list[str]:
    """Returns the words after the command's name."""
    words = []
    if options.pop("keep_outputs", False):
        words.append(f"--save=outputs={PREFIX}outputs")
    # Beside a target that is a file, `source` is the option of that name.
    if options.get("source") is not None and not (values and isinstance(values[0], str | Path)):
        values = [add_source(options.pop("source"), files), *values]
        words += speller.option("include", os.getcwd())
    positional = [speller.positional(value) for value in values]
    if (args := options.pop("args", None)) is not None:
        if not positional:
            raise Error("there is no kernel; give its file as the first argument, or give source=")
        positional += speller.arguments(args)
    for keyword, value in options.items():
        if keyword in ("reference", "checker") and callable(value):
            value = callbacks.add(keyword, value, options.get("defines"))
        words += speller.option(keyword, value)
    if options.get("write_workload") and any(
        PREFIX in word for word in words + positional if not word.startswith("--save")
    ):
        raise Error("a workload file cannot hold arrays, functions or source=; give them as files")
    return [*words, "--", *positional] if positional else words


def add_source(source: Any, files: MemoryFiles) -> str:
    if not isinstance(source, str):
        raise Error("source takes the kernel's text; give a file as the first argument")
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    entry = re.search(r"\b(?:__)?kernel\s+void\s+([A-Za-z_][A-Za-z0-9_]*)\s*\(", code)
    name = entry[1] if entry and not entry[1].startswith("__") else "kernel"
    return files.add_bytes(f"{name}.cl", source.encode())


def identity_of(path: Any) -> tuple[int, int] | None:
    """Returns what tells a file from the one that it has replaced."""
    if not path or path == "-" or not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_mtime_ns


def raise_unless_reported(report: Report, errors: list[str]) -> None:
    status = report.exit_status
    if status == 0 or getattr(report, "application", None):
        return
    if status in (INTERRUPTED, -signal.SIGINT):
        raise KeyboardInterrupt
    if status < 0:
        raise Error(f"the program was killed by {signal.Signals(-status).name}", ENVIRONMENT)
    explained = status not in (USAGE, ENVIRONMENT) or any(r.exit_status == status for r in report)
    if not (report.json and explained and getattr(report, "complete", True)):
        raise Error("\n".join(errors) or f"the program exited with {status}", status)


def render(report: Report, form: str) -> str:
    """Has the program show a report as `text` or `html`."""
    shown = call("report", [report], {"html": "-" if form == "html" else None, "quiet": True})
    return str(shown)
