"""What `cldyno record` costs an application, in time and in memory."""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .common.bench import Bench
from .common.options import add_count, add_device
from .common.processes import (
    children_of,
    environment,
    output_of,
    peak_resident_bytes,
    scratch,
    while_running,
)
from .common.timing import ratios, take_turns

INTERCEPT = "Intercept Layer"


@dataclass
class Loop:
    """This is a loop of launches in the tests' application, with a wait after each batch."""

    application: Path
    launches: int
    work: int
    batch: int

    def command(self, prefix: list[str]) -> list[str]:
        counts = map(str, (self.launches, self.work, self.batch))
        return [*prefix, str(self.application), "repeat", *counts]

    def seconds(self, prefix: list[str]) -> tuple[float, float]:
        """Returns the wall clock of the loop, and the processor time of all processes."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = output_of(self.command(prefix))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return float(output.split()[0]), sum(after[:2]) - sum(before[:2])


def scenarios_beside(bench: Bench) -> Path:
    """Returns the tests' application, and has it use the benchmark's device."""
    application = Path(bench.program).with_name("scenarios")
    if not application.exists():
        raise SystemExit(f"{application} does not exist; run tools/test first")
    os.environ["CLDYNO_TEST_DEVICE"] = bench.options.device
    return application


def compare(bench: Bench, ways: dict[str, list[str]], loop: Loop) -> dict[str, float]:
    """Prints the times per launch, and returns each way's median ratio to the run alone."""
    contenders = {name: partial(loop.seconds, prefix) for name, prefix in ways.items()}
    runs = take_turns(contenders, bench.options.rounds, shuffled=True)
    walls = {name: [wall for wall, _ in times] for name, times in runs.items()}
    medians = {}
    for name, times in runs.items():
        low, medians[name], high = statistics.quantiles(ratios(walls[name], walls["alone"]), n=4)
        wall, processor = (
            1e6 * statistics.median(t) / loop.launches for t in zip(*times, strict=True)
        )
        bench.show(
            f"  {name}",
            f"{wall:.2f} us, {processor:.2f} us of processor time, "
            f"{medians[name]:.3f} times alone (quartiles {low:.3f} and {high:.3f})",
        )
    return medians


def show_memory(bench: Bench, command: list[str], launches: int) -> None:
    """Prints the peak memory of cldyno and of the application, and the peak size of the log."""
    own = application = disk = 0
    with scratch() as folder, environment(TMPDIR=str(folder)):
        for pid in while_running(command, 0.1):
            own = max(own, peak_resident_bytes(pid))
            application = max([application, *map(peak_resident_bytes, children_of(pid))])
            # du fails if a file vanishes, but still prints its sum.
            used = subprocess.run(["du", "-sk", folder], capture_output=True, check=False)
            disk = max(disk, int(used.stdout.split()[0]) * 1024)
    sizes = {"cldyno": own, "the application": application, "the log": disk}
    figure = ", ".join(f"{name} {size / 2**20:.0f} MiB" for name, size in sizes.items())
    bench.show(f"{launches} launches", figure)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--intercept", metavar="CLILOADER", help="the Intercept Layer's loader")
    add_device(parser)
    add_count(parser, "--rounds", 21, "interleaved rounds", least=2)
    add_count(parser, "--launches", 100_000, "launches of the empty kernel", least=4)
    parser.add_argument("--no-memory", action="store_true", help="skip the ten million launches")


def record(bench: Bench) -> None:
    """Measures what `record` costs an application, beside the Intercept Layer.

    The application runs alone, recorded, and under the Intercept Layer if that is given, in
    interleaved rounds. It is the program `scenarios`, which tools/test builds beside cldyno.
    """
    options = bench.options
    application = scenarios_beside(bench)
    ways = {"alone": [], "recorded": bench.command("record --")}
    if options.intercept:
        if not shutil.which(options.intercept):
            raise SystemExit(f"cannot run {options.intercept}; give the path of cliloader")
        ways[INTERCEPT] = [options.intercept, "--host-timing", "--device-timing"]

    for what, launches, batch in (
        ("in batches of 1000", options.launches, 1000),
        ("with a wait after each", options.launches // 4, 1),
    ):
        print(f"An empty kernel, {what}")
        medians = compare(bench, ways, Loop(application, launches, 0, batch))
        # Events are costly only on a GPU, and only a batch shows their whole cost.
        has_targets = options.device == "gpu" and batch > 1
        if has_targets:
            ratio = medians["recorded"]
            bench.show("  recorded / alone", f"{ratio:.3f}", "at most 1.2", ratio <= 1.2)
        if options.intercept:
            ratio = medians[INTERCEPT] / medians["recorded"]
            bench.at_least(f"  {INTERCEPT} / recorded", ratio, 2 if has_targets else 0)
    work = round(1e6 * 1e-3 / (Loop(application, 20, 10**6, 20).seconds([])[0] / 20))
    print("A kernel of 1 ms, with a wait after each")
    ratio = compare(bench, ways, Loop(application, 300, work, 1))["recorded"]
    bench.show("  recorded / alone", f"{ratio:.3f}", "under 1.03", ratio < 1.03)
    if not options.no_memory:
        for launches in (10**5, 10**7):
            loop = Loop(application, launches, 0, 1000)
            show_memory(bench, loop.command(ways["recorded"]), launches)
