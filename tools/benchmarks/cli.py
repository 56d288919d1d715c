"""The command line of tools/benchmark: one sub-command for each benchmark."""

import argparse
import inspect
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import (
    accuracy,
    advice,
    analysis,
    checking,
    correctness,
    footprint,
    mutation,
    python_package,
    record,
    replacing,
    replacing_applications,
    sampling,
    speed,
    stencil,
    tuning,
)
from .common.bench import ROOT, Bench
from .common.options import add_device

DESCRIPTION = """\
Measures the figures of docs/performance.md. Run it on an idle machine.
The exit status is 1 if a target is missed or a benchmark cannot run.
`tools/benchmark BENCHMARK --help` gives a benchmark's method and options."""

# Each benchmark has the function that adds its options, if it has any. A benchmark's name is its
# sub-command, and its docstring is its help.
BENCHMARKS: dict[Callable[[Bench], None], Callable[[argparse.ArgumentParser], None] | None] = {
    stencil.stencil: stencil.add_options,
    speed.variants: None,
    speed.modulate: None,
    speed.routes: None,
    footprint.memory: None,
    footprint.sweep: None,
    mutation.mutation: mutation.add_options,
    correctness.agreement: None,
    correctness.races: None,
    correctness.input_sets: add_device,
    checking.faults: None,
    checking.checking: checking.add_options,
    checking.check_cost: checking.add_cost_options,
    accuracy.ties: None,
    accuracy.gates: None,
    accuracy.phases: None,
    analysis.peaks: None,
    analysis.traffic: None,
    analysis.findings: None,
    advice.advice: advice.add_options,
    tuning.tuning: tuning.add_options,
    tuning.search: add_device,
    python_package.python: python_package.add_options,
    record.record: record.add_options,
    sampling.sampling: sampling.add_options,
    sampling.short_steps: sampling.add_step_options,
    replacing.replacing: replacing.add_options,
    replacing_applications.replacing_applications: replacing_applications.add_options,
}


def name_of(benchmark: Callable[[Bench], None]) -> str:
    return benchmark.__name__.replace("_", "-")


def run_all(bench: Bench) -> None:
    """Runs every benchmark with its defaults, each in a process of its own."""
    for benchmark in BENCHMARKS:
        print(f"\n== {name_of(benchmark)}", flush=True)
        command = [sys.executable, str(ROOT / "tools/benchmark"), name_of(benchmark)]
        done = subprocess.run([*command, "--program", bench.program], check=False)
        bench.missed += done.returncode != 0


def program(text: str) -> Path:
    path = Path(text).absolute()
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"there is no file {path}; tools/start builds cldyno")
    return path


def make_parser() -> argparse.ArgumentParser:
    as_written = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="tools/benchmark", description=DESCRIPTION, formatter_class=as_written
    )
    commands = parser.add_subparsers(title="benchmarks", metavar="BENCHMARK", required=True)
    named = {name_of(benchmark): benchmark for benchmark in BENCHMARKS} | {"all": run_all}
    for name, benchmark in named.items():
        text = inspect.getdoc(benchmark) or ""
        summary = text.partition("\n")[0].replace("%", "%%")
        command = commands.add_parser(
            name, help=summary, description=text, formatter_class=as_written
        )
        command.set_defaults(benchmark=benchmark)
        command.add_argument(
            "--program",
            type=program,
            default=str(ROOT / "build/cldyno"),
            help="the cldyno to measure (default: build/cldyno)",
        )
        if add_options := BENCHMARKS.get(benchmark):
            add_options(command)
    return parser


def main() -> int:
    options = make_parser().parse_args()
    # The figures are those of the defaults, so no stored winner may be found.
    os.environ["XDG_STATE_HOME"] = os.devnull
    bench = Bench(options)
    print("; ".join(f"{kind}: {d['name']}" for kind, d in bench.devices.items()), flush=True)
    options.benchmark(bench)
    return 1 if bench.missed else 0
