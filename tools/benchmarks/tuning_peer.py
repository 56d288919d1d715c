"""Runs Kernel Tuner on the arrays in the current folder, and prints its winner as JSON.

The tuning benchmark starts this module as a process, with the arguments KERNEL and DEVICE.
"""

import json
import sys
import time

from .common.packages import load
from .tuning_problems import TOLERANCE, Problem, problems

PACKAGES = ("numpy", "pyopencl", "kernel_tuner")


def run_kernel_tuner(problem: Problem, device: str) -> None:
    """Runs Kernel Tuner with its default of 7 launches per configuration."""
    numpy, opencl, tuner = map(load, PACKAGES)
    kind = opencl.device_type.GPU if device == "gpu" else opencl.device_type.CPU
    # A platform can have no device, as Mesa's has on a machine without its GPUs.
    kinds = [next((d.type for d in p.get_devices()), None) for p in opencl.get_platforms()]
    expected = numpy.load("c.npy")
    inputs = [numpy.load(f"{name}.npy") for name in problem.inputs()]
    start = time.monotonic()
    results, _ = tuner.tune_kernel(
        problem.kernel,
        problem.source().read_text(),
        (problem.size, problem.size),
        [numpy.zeros_like(expected), *inputs, numpy.int32(problem.size)],
        problem.space,
        block_size_names=["LX", "LY"],
        grid_div_x=["LX", "TN"] if "TN" in problem.space else ["LX"],
        grid_div_y=["LY", "TM"],
        answer=[expected, *[None] * (len(inputs) + 1)],
        atol=TOLERANCE * float(abs(expected).max()),
        lang="OpenCL",
        platform=kinds.index(kind),
        compiler_options=["-cl-denorms-are-zero"],
        quiet=True,
    )
    best = min(results, key=lambda result: result["time"])
    winner = {name: best[name] for name in problem.space}
    print(json.dumps({"best": winner, "tried": len(results), "seconds": time.monotonic() - start}))


if __name__ == "__main__":
    kernel, device = sys.argv[1:]
    run_kernel_tuner(next(each for each in problems(device) if each.kernel == kernel), device)
