"""`cldyno tune` against Kernel Tuner, and its guided search against the whole space."""

import argparse
import json
import os
import statistics
import sys
from pathlib import Path

from . import tuning_peer
from .common.bench import ROOT, Bench, Json
from .common.options import add_count, add_device
from .common.packages import require
from .common.processes import empty_caches, environment, output_of, scratch
from .common.timing import timed
from .tuning_problems import TOLERANCE, Problem, large_problem, problems, write_arrays


def run_cold(command: list[str], folder: Path) -> tuple[Json, float]:
    """Runs a command with every cache empty, and returns its JSON and its seconds."""
    with empty_caches("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        text, seconds = timed(output_of, command, folder)
    return json.loads(text), seconds


def values(problem: Problem, device: str) -> list[str]:
    files = [f"{name}=@{name}.npy" for name in problem.inputs()]
    checks = ["--expect", "c=c.npy", "--tolerance", str(TOLERANCE)]
    return [f"n={problem.size}", "c=zeros:n*n", *files, *checks, "--device", device, "--json", "-"]


def tune_command(bench: Bench, problem: Problem) -> list[str]:
    """Returns the command that searches the whole space."""
    lists = [f"-D{name}={','.join(map(str, each))}" for name, each in problem.space.items()]
    given = values(problem, bench.options.device)
    return bench.command("tune", str(problem.source()), *given, *lists, "--budget", "all")


def run_peer(problem: Problem, device: str, folder: Path) -> Json:
    command = [sys.executable, "-m", tuning_peer.__name__, problem.kernel, device]
    path = filter(None, [str(ROOT / "tools"), os.environ.get("PYTHONPATH")])
    with environment(PYTHONPATH=os.pathsep.join(path)):
        return run_cold(command, folder)[0]


def compare_winners(bench: Bench, problem: Problem, folder: Path, theirs: Json, ours: Json) -> Json:
    """Compares two winners in one interleaved run, and returns the result of ours."""
    for name, best in (("theirs", theirs), ("ours", ours)):
        header = "".join(f"define.{key} = {value}\n" for key, value in best.items())
        source = problem.source().read_text().replace("*/", header + "*/", 1)
        (folder / f"{name}.cl").write_text(source)
    given = values(problem, bench.options.device)
    command = bench.command("compare theirs.cl --kernel ours.cl", *given)
    row: Json = run_cold(command, folder)[0]["results"][1]
    return row


def rate_ratio(bench: Bench, problem: Problem, folder: Path) -> float:
    """Runs each tuner once, and returns our configurations per minute divided by theirs."""
    theirs = run_peer(problem, bench.options.device, folder)
    ours, seconds = run_cold(tune_command(bench, problem), folder)
    our_rate = 60 * len(ours["results"]) / seconds
    their_rate = 60 * theirs["tried"] / theirs["seconds"]
    what = f"{problem.kernel}, {theirs['tried']} configurations"
    bench.show(what, f"{our_rate:.0f} per minute against {their_rate:.0f}")
    races = sum(phase["seconds"] for phase in ours["phases"] if phase["name"] == "check")
    bench.show("  the check for races", f"{races:.1f} of {seconds:.0f} s")
    row = compare_winners(bench, problem, folder, theirs["best"], ours["best"])
    figure = f"{row['speedup']:.2f}x, {row['verdict']}"
    bench.show("  our winner's speedup", figure, "not slower", row["verdict"] != "slower")
    return float(our_rate / their_rate)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernel", choices=("gemm", "blur"), help="tune only this kernel")
    add_device(parser)
    add_count(parser, "--repeats", 3, "runs of each tuner, alternating")


def tuning(bench: Bench) -> None:
    """Compares the rate and the winners of `tune` with Kernel Tuner's.

    Both tuners search the whole space with every cache empty. Our time is the whole process,
    including the final comparison of the best configurations. Theirs leaves out Python's start-up.
    It needs the packages kernel_tuner and pyopencl.
    """
    require(*tuning_peer.PACKAGES)
    options = bench.options
    for problem in problems(options.device):
        if options.kernel not in (None, problem.kernel):
            continue
        with scratch() as folder:
            write_arrays(problem, folder)
            ratios = [rate_ratio(bench, problem, folder) for _ in range(options.repeats)]
        what = f"{problem.kernel}, tuning rate / Kernel Tuner's"
        bench.at_least(what, statistics.median(ratios), 4 if options.device == "gpu" else 2)


def search(bench: Bench) -> None:
    """Counts the trials that the guided search of `tune` needs to come within 3% of the best.

    It measures every configuration of gemm once, and replays the search on those times with 20
    seeds. It needs NumPy.
    """
    problem = large_problem(bench.options.device)
    command = tune_command(bench, problem)
    with scratch() as folder:
        write_arrays(problem, folder)
        whole = run_cold([*command, "--samples", "5"], folder)[0]
        (folder / "whole.json").write_text(json.dumps(whole))
        steps = [row["seconds"]["step"] for row in whole["results"] if row["status"] == "ok"]
        good = 1.03 * min(steps)
        needed = []
        for seed in range(1, 21):
            replay = run_cold([*command, "--replay", "whole.json", "--seed", str(seed)], folder)[0]
            order = [row["seconds"]["step"] for row in replay["results"]]
            needed.append(next(i for i, step in enumerate(order, 1) if step and step <= good))
    count, median = len(whole["results"]), statistics.median(needed)
    figure = f"{sum(step <= good for step in steps)} of {count}"
    bench.show("configurations within 3% of the best", figure, "500 in all", count >= 500)
    figure = f"a median of {median:g} over 20 seeds ({min(needed)} to {max(needed)})"
    bench.show("trials until one is found", figure, str(count // 5), median <= count / 5)
