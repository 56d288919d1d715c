"""How far cldyno's timings can be trusted: its ties, its slowdown gates and its phases."""

import itertools
from collections import Counter, defaultdict
from pathlib import Path

from .common.bench import Bench
from .common.processes import scratch
from .common.timing import timed

# This kernel's time is proportional to WORK. It repeats a chain of dependent operations, whose
# result is too small to change the output.
ADJUSTABLE_KERNEL = """
__kernel void triad(__global float* a, __global const float* b, __global const float* c) {
  const size_t i = get_global_id(0);
  float idle = b[i];
  for (int k = 0; k < WORK; ++k) idle = idle * 0.5f + c[i];
  a[i] += b[i] * c[i] + idle * 1e-20f;
}
"""


def write_kernels(folder: Path, **work: int) -> list[Path]:
    """Writes NAME.cl for each amount of work, and returns the files."""
    paths = [folder / f"{name}.cl" for name in work]
    for path in paths:
        path.write_text(f"#define WORK {work[path.stem]}{ADJUSTABLE_KERNEL}")
    return paths


def triad_on(device: str) -> str:
    return f"triad {1 << (24 if device == 'gpu' else 14)} 1 --device {device}"


def ties(bench: Bench) -> None:
    """Compares a kernel with itself, and with a copy that does 20% more work, ten times."""
    device = bench.opencl()[0]
    with scratch() as folder:
        paths = write_kernels(folder, base=500, same=500, more=600)
        kernels = [f"--kernel={path}" for path in paths]
        arguments = f"compare {triad_on(device)}"
        runs = [bench.report(arguments, *kernels)["results"] for _ in range(10)]
    for row, what, wanted in ((1, "itself", "tie"), (2, "20% more work", "slower")):
        count = sum(run[row]["verdict"] == wanted for run in runs)
        bench.show(f"against {what}, on {device}", f"{wanted} in {count} of 10", "9", count >= 9)


def gates(bench: Bench) -> None:
    """Tries both slowdown gates 20 times on an unchanged kernel, and on one with 10% more work."""
    device = bench.opencl()[0]
    problem = triad_on(device)
    exits: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    with scratch() as folder:
        write_kernels(folder, old=500, unchanged=500, slower=550)
        old, gate = f"{folder}/old", "--fail-on-slowdown --strict"
        for _, name in itertools.product(range(20), ("unchanged", "slower")):
            new = f"{folder}/{name}"
            both = f"--kernel {old}.cl --kernel {new}.cl"
            exits["compare", name][bench.status(f"compare {problem} {both} {gate}")] += 1
            for stem in (old, new):
                bench.status(f"run {problem} --kernel {stem}.cl --json {stem}.json")
            exits["report", name][bench.status(f"report {old}.json {new}.json {gate}")] += 1
    targets = {
        ("compare", "unchanged"): ("0 slower", range(1)),
        ("compare", "slower"): ("18 slower", range(18, 21)),
        ("report", "unchanged"): ("at most 1 slower", range(2)),
        ("report", "slower"): ("", range(21)),
    }
    for (command, name), (target, allowed) in targets.items():
        codes = exits[command, name]
        figure = f"{codes[7]} slower, {codes[8]} inconclusive, {codes[0]} passed"
        met = codes[7] in allowed and set(codes) <= {0, 7, 8}
        bench.show(f"{command}, {name} kernel, on {device}", figure, target, met)


def phases(bench: Bench) -> None:
    """Measures the time that no phase explains, by a clock outside the process."""
    for size in (1, 100_000_000):
        report, wall = timed(bench.report, f"run vecadd n={size}")
        named = sum(part["seconds"] for part in report["phases"] if part["name"] != "unexplained")
        share = 1 - named / wall
        figure = f"{share:.1%} of {wall:.2f} s is unexplained"
        bench.show(f"run vecadd n={size}", figure, "5%", share < 0.05)
