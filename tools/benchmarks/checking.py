"""What the checker finds, how fast it is beside Oclgrind, and what it adds to `run`."""

import argparse
import json
import shlex
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .common.bench import Bench, Json
from .common.options import add_device, case_in, cases_in
from .common.packages import has_program
from .common.processes import environment, output_of, scratch
from .common.timing import take_turns, timed
from .footprint import peak_bytes
from .mutation import FILES, values_of
from .mutation_variants import source_of, variants_of


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kernels", nargs="*", type=case_in("checking.toml"), help="only these")


def faults_in(bench: Bench, source: str, values: list[str]) -> list[Json]:
    with scratch() as folder:
        (folder / "k.cl").write_text(source)
        command = bench.command("check k.cl --json=-", *values)
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    check = json.loads(done.stdout)["results"][0].get("check") if done.stdout else None
    if check is None:
        raise SystemExit(f"this was not checked:\n{source}\n{done.stderr}")
    found: list[Json] = check["faults"]
    return found


def is_planted(fault: Json, case: Json) -> bool:
    line = case["source"].splitlines()[fault["line"] - 1]
    named = fault["array"] == case.get("array", fault["array"])
    return bool(fault["kind"] == case["kind"] and named and "// here" in line)


def faults(bench: Bench) -> None:
    """Counts the planted faults that `check` finds, and its false alarms on correct kernels.

    A fault of tools/kernels/faults.toml counts as found if its kind, its array and its line are
    right. The correct kernels are those without their faults, and the rewrites of `mutation`.
    """
    planted = cases_in("faults.toml")

    def check_case(case: Json, fault: int) -> list[Json]:
        return faults_in(
            bench, case["source"], [f"-DFAULT={fault}", *shlex.split(case["arguments"])]
        )

    correct = {name: partial(check_case, case, 0) for name, case in planted.items()}
    for file in FILES:
        for name, kernel in cases_in(file).items():
            for variant in variants_of(name, kernel, 0):
                if variant.kind == "rewrite":
                    run = partial(faults_in, bench, source_of(kernel, variant), values_of(kernel))
                    correct[f"{name}, rewrite {variant.name}"] = run
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda case: check_case(case, 1), planted.values())
        missed = [
            name
            for (name, case), own in zip(planted.items(), found, strict=True)
            if not any(is_planted(fault, case) for fault in own)
        ]
        alarms = dict(zip(correct, pool.map(lambda check: check(), correct.values()), strict=True))
    alarms = {name: own for name, own in alarms.items() if own}
    for name in missed:
        print(f"missed: {name}")
    for name, own in alarms.items():
        print(f"alarm: {name}: {own[0]['message']}")
    count = len(planted)
    bench.show("planted faults found", f"{count - len(missed)} of {count}", "all", not missed)
    bench.show("correct kernels with an alarm", f"{len(alarms)} of {len(correct)}", "0", not alarms)


def write_kernel(kernel: Json, folder: Path) -> str:
    """Writes the kernel and Oclgrind's file for it, and returns cldyno's arguments."""
    (folder / "k.cl").write_text(kernel["source"])
    sizes = [" ".join(map(str, [*kernel[key], 1, 1][:3])) for key in ("global", "local")]
    buffers = [f"<size={4 * count} fill=1>" for count in kernel["buffers"].values()]
    (folder / "k.sim").write_text("\n".join(["k.cl", "k", *sizes, *buffers, ""]))
    vectors = 4 if "float4* " in kernel["source"] else 1
    values = [f"{name}=1:{count // vectors}" for name, count in kernel["buffers"].items()]
    values += [f"--{key} {','.join(map(str, kernel[key]))}" for key in ("global", "local")]
    return f"{folder}/k.cl {' '.join(values)}"


def checking(bench: Bench) -> None:
    """Compares the time of `check` with Oclgrind's, and measures its memory.

    Both check the whole launch for races, on all cores, and both are timed as whole commands.
    `check` runs before and after Oclgrind, and the slower run counts. It also looks for
    uninitialised values, which Oclgrind is not asked to.
    """
    if not has_program("oclgrind-kernel"):
        raise SystemExit(1)
    ratios = []
    for name, kernel in cases_in("checking.toml").items():
        if bench.options.kernels and name not in bench.options.kernels:
            continue
        with scratch() as folder:
            arguments = f"check {write_kernel(kernel, folder)} --budget 600"
            report, before = timed(bench.report, arguments)
            _, peer = timed(output_of, ["oclgrind-kernel", "--data-races", "k.sim"], folder)
            own = max(before, timed(bench.report, arguments)[1])
        check = report["results"][0]["check"]
        ratios.append(peer / own)
        figure = f"{own:.2f} s against {peer:.1f} s: {peer / own:.0f} times"
        bench.show(name, figure, met=check["part"] is None and check["races_checked"])
    bench.at_least("median, times Oclgrind's speed", statistics.median(ratios), 50)
    for kind, size in (("float", 4), ("uchar", 1)):
        with scratch() as folder:
            (folder / "k.cl").write_text(
                f"kernel void k(global {kind}* x, global {kind}* y) "
                "{ size_t i = get_global_id(0); y[i] += x[i] + x[i ^ 1]; }"
            )
            buffers = 2**28
            arguments = f"check {folder}/k.cl --global {buffers // size // 2} --budget 600"
            peak = peak_bytes(bench.command(arguments))
        most = 4 * buffers + 200 * 2**20
        figure = f"{peak / 2**20:.0f} MiB"
        bench.show(f"memory, 256 MiB of {kind}", figure, f"{most // 2**20} MiB", peak <= most)


def add_cost_options(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    add_options(parser)


def check_cost(bench: Bench) -> None:
    """Measures the time that the default check adds to `run`, after an edit and when warm.

    Runs with and without --no-check take turns. The figure is the median difference of 7 pairs.
    """
    for name, kernel in cases_in("checking.toml").items():
        if "barrier" not in kernel["source"] or name not in (bench.options.kernels or [name]):
            continue
        with scratch() as folder, environment(XDG_CACHE_HOME=str(folder / "cache")):
            problem = f"run {write_kernel(kernel, folder)} --device {bench.options.device}"

            def run(
                option: str, edits: bool, file: Path = folder / "k.cl", base: str = problem
            ) -> float:
                if edits:
                    text = file.read_text()
                    file.write_text(
                        f"{text}\nconstant int edit_{len(text)} = {hash(file) % 2**30};"
                    )
                return timed(bench.report, f"{base} --samples 1 {option}")[1]

            run("", False)
            for edits, target in ((True, 0.3), (False, 0.02)):
                sides = {option: partial(run, option, edits) for option in ("", "--no-check")}
                times = take_turns(sides, 8, shuffled=True)
                pairs = list(zip(*times.values(), strict=True))[1:]
                added = statistics.median(checked - plain for checked, plain in pairs)
                figure = f"{added * 1e3:+.0f} ms, to {statistics.median(times['--no-check']):.2f} s"
                what = f"{name}, {'after an edit' if edits else 'warm'}"
                bench.show(what, figure, f"{target * 1e3:.0f} ms", added <= target)
