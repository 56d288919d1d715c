"""What timing only some launches saves, and how close its estimates come."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .common.bench import KERNELS, Bench, Json
from .common.options import add_count, add_device
from .common.processes import output_of, scratch
from .common.timing import ratios, take_turns
from .record import Loop, scenarios_beside

LEAST_SHARE = 0.05
# Each has the steps, the period of the periodic long launches, the mean distance of the rare ones,
# and the microseconds that one of each takes. A sixth number is the steps between blocking reads.
UNEVEN = {
    "periodic and rare": (20000, 16, 2000, 100, 5000),
    "a period of 64, and very rare": (30000, 64, 10000, 300, 20000),
    "slightly long": (20000, 100, 500, 60, 300),
    "rare, between blocking reads": (10000, 16, 1000, 100, 10000, 4),
}


def judge(bench: Bench, what: str, figure: str, target: str, met: bool) -> None:
    """Gives the target only to a GPU. A CPU shares its cores with the loop, and is too noisy."""
    if bench.options.device == "gpu":
        bench.show(what, figure, target, met)
    else:
        bench.show(what, figure)


def loop_and_report(bench: Bench, options: str, command: list[str]) -> tuple[float, Json]:
    """Records a command that prints the seconds of its loop."""
    with scratch() as folder:
        file = folder / "recording.json"
        output = output_of(bench.command(f"record {options} --json", str(file), "--", *command))
        return float(output.split()[0]), json.loads(file.read_text())["application"]


def seconds_by_kernel(application: Json) -> dict[str, Json]:
    return {f"{kernel['name']} {kernel['program']}": kernel for kernel in application["kernels"]}


def show_estimates(bench: Bench, sampled: list[Json], whole: list[Json]) -> None:
    """Compares each sampled recording with the median of those that timed every launch."""
    for key, kernel in seconds_by_kernel(whole[0]).items():
        if (kernel["share"] or 0) <= LEAST_SHARE:
            continue
        totals = [seconds_by_kernel(each)[key]["seconds"] for each in whole]
        true = statistics.median(totals)
        estimates = [seconds_by_kernel(each)[key] for each in sampled]
        worst = max((each["seconds"] / true - 1 for each in estimates), key=abs)
        timed = statistics.median(each["timed"] / each["launches"] for each in estimates)
        noise = max(abs(total / true - 1) for total in totals)
        figure = f"{worst:+.1%} at worst, {timed:.0%} timed, {noise:.1%} of noise"
        judge(bench, f"  {kernel['display_name'][:40]}", figure, "within 10%", abs(worst) <= 0.1)


def compare(bench: Bench, command: list[str], most_slowdown: float | None = None) -> None:
    contenders: dict[str, Callable[[], tuple[float, Json]]] = {
        "alone": lambda: (float(output_of(command).split()[0]), {}),
        "recorded": partial(loop_and_report, bench, "", command),
        "--every-launch": partial(loop_and_report, bench, "--every-launch", command),
    }
    runs = take_turns(contenders, bench.options.rounds, shuffled=True)
    loops = {name: [seconds for seconds, _ in each] for name, each in runs.items()}
    reports = {name: [report for _, report in each] for name, each in runs.items()}
    bench.show("  alone", f"{statistics.median(loops['alone']):.3f} s")
    for name in ("recorded", "--every-launch"):
        ratio = statistics.median(ratios(loops[name], loops["alone"]))
        own = statistics.median(report["overhead_seconds"] for report in reports[name])
        figure = f"{ratio:.3f} times alone, {own:.3f} s of it reported"
        if name == "recorded" and most_slowdown:
            bench.show(f"  {name}", figure, f"at most {most_slowdown}", ratio <= most_slowdown)
        else:
            bench.show(f"  {name}", figure)
    show_estimates(bench, reports["recorded"], reports["--every-launch"])


def add_options(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    add_count(parser, "--rounds", 5, "interleaved rounds")
    parser.add_argument("--only", choices=["openmm", "uneven"], help="run one part")


def sampling(bench: Bench) -> None:
    """Compares `record` with `record --every-launch`, for its cost and for its totals.

    The applications are OpenMM, if this Python has it and the device is a GPU, and loops in which a
    few launches are far longer than the rest. Every kernel with over 5% of the device's time is
    judged. The noise is the largest difference among the runs that timed every launch.
    """
    options = bench.options
    application = scenarios_beside(bench)
    if options.only != "uneven" and options.device == "gpu":
        found = subprocess.run([sys.executable, "-c", "import openmm"], check=False)
        if found.returncode != 0:
            raise SystemExit("install OpenMM with pip, or give --only uneven")
        print("OpenMM, 2000 steps of a box of water")
        compare(bench, [sys.executable, os.fspath(KERNELS / "water.py"), "2000"], 1.1)
    if options.only == "openmm":
        return
    per_microsecond = 1 / (Loop(application, 20, 10**6, 20).seconds([])[0] / 20)
    for name, numbers in UNEVEN.items():
        print(f"Long launches: {name}")
        rounds = [round(length * per_microsecond) for length in numbers[3:5]]
        words = map(str, [*numbers[:3], *rounds, *numbers[5:]])
        compare(bench, [str(application), "uneven", *words])


TINY_KERNEL = """
__kernel void spin(__global float* x, int rounds) {
  float value = *x;
  for (int i = 0; i < rounds; ++i) value = value * 0.5f + 1;
  *x = value;
}"""


def step_seconds(bench: Bench, kernel: Path, steps: int) -> float:
    options = f"--global 1 --local 1 --steps {steps} --device {bench.options.device}"
    result = bench.report(f"run {options}", str(kernel), "rounds=1")["results"][0]
    return float(result["seconds"]["kernel"]) / steps


def add_step_options(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    add_count(parser, "--rounds", 5, "interleaved rounds")


def short_steps(bench: Bench) -> None:
    """Compares `run` on 2000 steps of a tiny kernel with a plain host loop that has no events."""
    steps = 2000
    # The loop has ten batches, as `run` has ten samples or more.
    loop = Loop(scenarios_beside(bench), 10 * steps, 1, steps)
    with scratch() as folder:
        (folder / "spin.cl").write_text(TINY_KERNEL)
        contenders: dict[str, Callable[[], float]] = {
            "plain loop": lambda: loop.seconds([])[0] / loop.launches,
            "run": partial(step_seconds, bench, folder / "spin.cl", steps),
        }
        times = take_turns(contenders, bench.options.rounds, shuffled=True)
    for name, each in times.items():
        bench.show(name, f"{1e6 * statistics.median(each):.2f} us per step")
    ratio = statistics.median(ratios(times["run"], times["plain loop"]))
    judge(bench, "run / plain loop", f"{ratio:.3f}", "within 15%", abs(ratio - 1) <= 0.15)
