"""Builds, verifies, times, tunes and explains OpenCL kernels, with NumPy arrays in and out.

    result = cldyno.run("saxpy.cl", args={"x": x, "y": y, "a": 2.0}, global_size=x.size,
                        expect={"y": 2 * x + y})
    result.status, result.seconds.kernel, result.outputs["y"]

Kernels run in processes of their own, so one that crashes or hangs is only a result.
`help(cldyno.commands)` explains the keywords.
"""

from .commands import analyze, check, command, compare, devices, record, report, run, tune
from .errors import Error
from .results import Fields, Report, Result

__all__ = [
    "Error",
    "Fields",
    "Report",
    "Result",
    "analyze",
    "check",
    "command",
    "compare",
    "devices",
    "record",
    "report",
    "run",
    "tune",
]
