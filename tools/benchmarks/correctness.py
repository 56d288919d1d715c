"""Whether the built-in kernels verify everywhere, and whether a search rejects a data race."""

from .common.bench import Bench
from .common.processes import scratch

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
