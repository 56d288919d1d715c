"""Sorts what the program writes to standard error into progress, notes and errors."""

import shutil
import sys


class Messages:
    def __init__(self, progress: bool | None, quiet: bool) -> None:
        self.errors: list[str] = []
        self._wants_progress = is_watched() and not quiet if progress is None else progress
        self._quiet = quiet
        self._unfinished = b""
        self._in_error = False
        self._progress_width = 0

    def take(self, chunk: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + chunk).split(b"\n")
        for line in lines:
            self._take_line(line.decode(errors="replace"))

    def finish(self) -> None:
        if self._unfinished:
            self.take(b"\n")
        self.clear_progress()

    def clear_progress(self) -> None:
        if self._progress_width:
            self._show_progress("")
            sys.stderr.write("\r")

    def _take_line(self, line: str) -> None:
        label, _, text = line.partition(": ")
        if label in ("progress", "note", "cldyno"):
            self._in_error = label == "cldyno"
        if label == "cldyno":
            self.errors.append(text)
        elif self._in_error:
            self.errors[-1] += "\n" + line
        elif label == "progress":
            if self._wants_progress:
                self._show_progress(text[: shutil.get_terminal_size((120, 0)).columns - 1])
        elif not self._quiet:
            self.clear_progress()
            print(line, file=sys.stderr)

    def _show_progress(self, text: str) -> None:
        # A notebook knows the carriage return, but no code that erases a line.
        sys.stderr.write("\r" + text.ljust(self._progress_width))
        sys.stderr.flush()
        self._progress_width = len(text)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or sys.stderr.isatty()
