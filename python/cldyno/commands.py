"""A function for each command.

Positional arguments are the command line's: the target, and then a workload's positional values.
Each keyword is an option's name, with `_` for `-`. `global_size`, `local_size`, `defines` and
`include` stand for --global, --local, -D and -I. These keywords exist only in Python:

- `source`: the kernel's text, in place of a target.
- `args`: a dict of the kernel's arguments and the workload's variables.
- `progress`: whether to show progress. By default it shows on a terminal and in a notebook.
- `quiet`: print no notes. They remain in the report's `notices`.
"""

import os
from collections.abc import Sequence
from typing import Any

from .call import call
from .errors import Error
from .results import Fields, Report, Result


def run(*target: Any, keep_outputs: bool = True, **options: Any) -> Result:
    """Builds, verifies and times one kernel. The result's `outputs` are NumPy arrays."""
    return call("run", target, {**options, "keep_outputs": keep_outputs})[0]


def compare(*target: Any, **options: Any) -> Report:
    """Ranks kernels, devices and the values that lists sweep."""
    return call("compare", target, options)


def tune(*target: Any, **options: Any) -> Report:
    """Searches the lists in `defines`, and stores the winner, whose parameters are `best`."""
    return call("tune", target, options)


def check(*target: Any, **options: Any) -> Result:
    """Looks for out-of-bounds accesses and data races. They are in the result's `check.faults`."""
    return call("check", target, options)[0]


def analyze(*target: Any, **options: Any) -> Result:
    """Explains what limits a kernel. The advice is in the result's `findings`."""
    return call("analyze", target, options)[0]


def devices(**options: Any) -> list[Fields]:
    """Lists the devices, and what each can do."""
    return list(call("devices", [], options).devices)


def record(
    application: Sequence[Any] | str | os.PathLike[str], *words: Any, **options: Any
) -> Report:
    """Profiles an application, given as its program and arguments, into the `application`."""
    first = [application] if isinstance(application, str | os.PathLike) else list(application)
    if not first:
        raise Error("record needs an application; give its program and arguments")
    return call("record", [*first, *words], options)


def report(*results: Report | Result | str | os.PathLike[str], **options: Any) -> Report:
    """Opens saved results, or compares later reports with the first."""
    return call("report", results, options)


def command(name: str, /, *values: Any, **options: Any) -> Report:
    """Runs any command, such as `compile`, `peaks` or `list`. `str()` gives what it printed."""
    return call(name, values, options)
