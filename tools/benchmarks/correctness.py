"""Whether built-in kernels verify, whether a search rejects a race, and what input sets cost."""

import statistics
from pathlib import Path

from .common.bench import Bench, Json
from .common.processes import scratch
from .common.timing import timed

# Unless ATOMIC is 1, work-items race for the bins, and the kernel is faster for it.
HISTOGRAM_KERNEL = """
__kernel void histogram(__global const int* values, __global volatile int* bins) {
  if (ATOMIC) atomic_inc(bins + values[get_global_id(0)]);
  else ++bins[values[get_global_id(0)]];
}
"""


def agreement(bench: Bench) -> None:
    """Verifies every kernel on every device, at awkward sizes."""
    for problem in (
        "iso3dfd 1 1 1 3",
        "iso3dfd 37 29 45 3",
        "modulate 1,1001 1,37",
        "vecadd 1,100003",
        "acosh 1,100003",
        "triad 1,100003",
        "copy 1,100003",
    ):
        results = bench.report(f"compare {problem} --samples 1")["results"]
        good = sum(result["status"] == "ok" for result in results)
        figure = f"{good} of {len(results)} configurations verified"
        bench.show(problem, figure, "all", good == len(results))


def races(bench: Bench) -> None:
    """Counts how often a histogram with a data race wins a search."""
    device = bench.opencl()[0]
    with scratch() as folder:
        (folder / "histogram.cl").write_text(HISTOGRAM_KERNEL)
        (folder / "reference.cl").write_text(HISTOGRAM_KERNEL.replace("ATOMIC", "1"))
        arguments = f"tune {folder}/histogram.cl bins=zeros:128 --global 16384 -D ATOMIC=1,0"
        arguments += f" --reference {folder}/reference.cl --device {device}"
        wins = sum(str(bench.report(arguments)["best"]["ATOMIC"]) != "1" for _ in range(20))
    bench.show(f"a racy histogram on {device}", f"wins {wins} of 20 searches", "0", wins == 0)


SOFTPLUS = """
__kernel void k(__global const float* x, __global float* y) {
  const float v = x[get_global_id(0)];
  y[get_global_id(0)] = v > 20 ? v : log1p(exp(v));
}
__kernel void stable(__global const float* x, __global float* y) {
  const float v = x[get_global_id(0)];
  y[get_global_id(0)] = fmax(v, 0) + log1p(exp(-fabs(v)));
}"""
SAXPY = """
__kernel void k(__global const float* x, __global float* y) {
  y[get_global_id(0)] = fma(2.5f, x[get_global_id(0)], y[get_global_id(0)]);
}
__kernel void stable(__global const float* x, __global float* y) {
  y[get_global_id(0)] += 2.5f * x[get_global_id(0)];
}"""


def input_sets(bench: Bench) -> None:
    """Measures the time that input sets add to a warm, default run.

    Runs with the fill `random` take turns with runs on the same values as a stated range, which
    get no sets. Both take one sample, which does not change the sets' budget. The median difference
    of five pairs is compared with the time of a run that takes its default samples.
    """

    def run(folder: Path, fill: str, size: int, more: str = "") -> tuple[Json, float]:
        problem = f"x={fill} y={fill} --global {size} --device {bench.options.device} {more}"
        arguments = f"run k.cl --entry k --reference k.cl:stable {problem}"
        return timed(bench.report, arguments, folder=folder)

    for name, source in (("saxpy", SAXPY), ("softplus", SOFTPLUS)):
        for size in (2**12, 2**16, 2**20, 2**22, 2**24):
            with scratch() as folder:
                (folder / "k.cl").write_text(source)
                fills = ("random", "random(-1,1)")
                pairs = [[run(folder, f, size, "--samples 1") for f in fills] for _ in range(6)][1:]
                usual = statistics.median(run(folder, fills[1], size)[1] for _ in range(3))
            added = statistics.median(wide[1] - stated[1] for wide, stated in pairs)
            share = added / usual
            result = pairs[-1][0][0]["results"][0]
            left_out = len(result["skipped_sets"])
            made = len(result["verification"]) - 1 + len(result["inconclusive_sets"])
            figure = f"{added * 1e3:.0f} ms, {share:.0%}; {made} of {made + left_out} sets"
            small = size <= 2**16
            met = added <= 0.05 if small else share <= 0.25
            bench.show(f"{name}, {size} values", figure, "50 ms" if small else "25%", met)
