"""What the Python package adds to the time of a command."""

import argparse
import os
import statistics
import sys
from contextlib import chdir
from pathlib import Path

from .common.bench import ROOT, Bench
from .common.options import add_count
from .common.packages import load
from .common.processes import output_of, scratch
from .common.timing import take_turns, timed

SOURCE = "kernel void scale(global float* y, float a) { y[get_global_id(0)] *= a; }"
TARGET_SECONDS = 0.5


def add_options(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--repeats", 9, "runs of each, alternating")


def python(bench: Bench) -> None:
    """Measures what `cldyno.run` on an array costs beyond the same command on a file.

    The array has 256 MiB. The package is the one in this checkout. It needs NumPy.
    """
    os.environ["CLDYNO_PROGRAM"] = bench.program
    sys.path.insert(0, str(ROOT / "python"))
    numpy, cldyno = load("numpy"), load("cldyno")
    y = numpy.random.default_rng(1).random(1 << 26, dtype="float32")
    arguments = f"run scale.cl y=@y.npy a=2 --global={y.size} --device=cpu --samples=3"
    command = bench.command(arguments, "--json=result.json")

    def from_array() -> float:
        args = {"y": y, "a": 2}
        result = cldyno.run("scale.cl", args=args, global_size=y.size, device="cpu", samples=3)
        return float(result.outputs["y"][-1])

    ways = {"file": lambda: timed(output_of, command)[1], "array": lambda: timed(from_array)[1]}
    with scratch() as folder, chdir(folder):
        Path("scale.cl").write_text(SOURCE)
        numpy.save("y.npy", y)
        take_turns(ways, 1)  # This round warms the caches.
        files, arrays = take_turns(ways, bench.options.repeats).values()
    extra = statistics.median(array - file for file, array in zip(files, arrays, strict=True))
    bench.show("the command, on a file", f"{statistics.median(files):.2f} s")
    figure = f"{statistics.median(arrays):.2f} s, which is {extra:.2f} s more"
    target = f"{TARGET_SECONDS} s more"
    bench.show("cldyno.run, with the output returned", figure, target, extra <= TARGET_SECONDS)
