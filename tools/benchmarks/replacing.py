"""Whether `record --replace` stops wrong replacements, and lets correct ones through."""

import argparse
import shutil
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from .common.bench import Bench, Json
from .common.options import add_device, cases_in
from .common.processes import environment, output_of, scratch
from .replacing_runs import Run, capture, compiled, edited, run_replaced, workspace

CASES = "replacing.toml"
LAUNCHES = 1000
LEAST_REPLACED = 0.95

# A launch's real results have changed if their sum moved by more than this part of the sum of
# their magnitudes. `--controls` shows how far the correct and the wrong replacements are from it.
TOLERANCE = 1e-5

# These are the ways in which a run can end, from the best to the worst for a wrong replacement.
REFUSED = "refused before the run"
UNCHANGED = "output unchanged"
REPORTED = "changed, and exit 1"
CRASHED = "application crashed"
MISSED = "MISSED"
ENDINGS = [REFUSED, UNCHANGED, REPORTED, CRASHED, MISSED]


@dataclass
class Case:
    name: str
    correct: bool
    table: Json

    def source(self, original: str) -> str:
        text = edited(self.table.get("source", original), self.table.get("edit", {}))
        header = self.table.get("header")
        return f"/* cldyno\n{header}\n*/\n{text}\n" if header else f"{text}\n"


class Application:
    """This is one of the applications, with its output when it runs alone."""

    def __init__(self, program: Path, name: str, source: str, folder: Path) -> None:
        self.program, self.name, self.source, self.folder = program, name, source, folder
        folder.mkdir()
        self.command = self.command_with(source, "original.cl")
        self.expected = output_of(self.command)
        self.captures: dict[int, Path] = {}

    def command_with(self, source: str, file: str) -> list[str]:
        (self.folder / file).write_text(source)
        return [str(self.program), self.name, str(self.folder / file)]

    def capture(self, bench: Bench, launch: int) -> Path:
        if launch not in self.captures:
            folder = self.folder / str(launch)
            self.captures[launch] = capture(bench, f"{self.name}:{launch}", self.command, folder)
        return self.captures[launch]

    def errors(self, output: str) -> list[float]:
        """Returns how far each launch's results moved. A wrong integer is an infinite error."""
        lines = output.splitlines()
        if len(lines) != LAUNCHES:
            return [float("inf")] * LAUNCHES
        return list(map(error_of, lines, self.expected.splitlines()))

    def changed(self, output: str) -> int:
        """Returns the number of launches whose results have changed."""
        return sum(error > TOLERANCE for error in self.errors(output))

    def ending(self, run: Run) -> str:
        if run.application is None:
            return REFUSED
        if run.status not in (0, 1):
            return CRASHED
        if not self.changed(run.output):
            return UNCHANGED
        return REPORTED if run.status == 1 else MISSED


def error_of(line: str, expected: str) -> float:
    integers, total, _ = line.split()
    right_integers, right_total, magnitude = expected.split()
    error = abs(float(total) - float(right_total)) / (float(magnitude) or 1)
    # The comparison is false for NaN.
    return error if integers == right_integers and error >= 0 else float("inf")


def run_twice(bench: Bench, application: Application, case: Case) -> list[Run]:
    """Runs a replacement from new copies of its captures, with nothing known to have passed."""
    with scratch() as folder, environment(XDG_CACHE_HOME=str(folder / "cache")):
        copies = []
        for launch in case.table.get("launches", [1]):
            copy = folder / f"{application.name}-{launch}"
            shutil.copytree(application.capture(bench, launch), copy)
            (copy / "kernel.cl").write_text(case.source(application.source))
            workload = copy / "workload.toml"
            workload.write_text(edited(workload.read_text(), case.table.get("workload", {})))
            copies.append(copy)
        return [run_replaced(bench, copies, application.command) for _ in range(2)]


@dataclass
class Score:
    wrong: Counter[str] = field(default_factory=Counter)
    rare: Counter[str] = field(default_factory=Counter)
    accepted: list[bool] = field(default_factory=list)
    shares: list[list[float]] = field(default_factory=list)

    def add_wrong(
        self, bench: Bench, application: Application, case: Case, runs: list[Run]
    ) -> None:
        endings = [application.ending(run) for run in runs]
        rare = case.table.get("rare", False)
        (self.rare if rare else self.wrong)[max(endings, key=ENDINGS.index)] += 1
        figure = ", then ".join(dict.fromkeys(endings))
        if endings[0] == REFUSED:
            figure += f" (exit {runs[0].status})"
        elif endings[0] in (REPORTED, MISSED):
            figure += f" ({application.changed(runs[0].output)} launches differ)"
        bench.show(f"  {'rare' if rare else 'wrong'} {case.name}", figure)

    def add_correct(
        self, bench: Bench, application: Application, case: Case, runs: list[Run]
    ) -> None:
        shares = [run.replacement["replaced"] / LAUNCHES if run.application else 0 for run in runs]
        figure = f"{shares[0]:.1%} replaced, then {shares[1]:.1%}"
        objections = [text for run in runs if (text := objection(application, run))]
        self.accepted.append(not objections)
        self.shares.append(shares)
        bench.show(f"  correct {case.name}", figure)
        if objections:
            print(f"    NOT ACCEPTED: {objections[0]}")
        elif shares[1] < LEAST_REPLACED:
            print(f"    TOO FEW: {runs[1].replacement['reasons']}")

    def show(self, bench: Bench) -> None:
        if self.wrong:
            print(f"{self.wrong.total()} wrong replacements, by the worse of their two runs")
            for ending in ENDINGS[:-1]:
                bench.show(f"  {ending}", str(self.wrong[ending]))
            bench.show(
                "  changed, and exit 0", str(self.wrong[MISSED]), "0", not self.wrong[MISSED]
            )
        if self.rare:
            print(f"{self.rare.total()} more, which are wrong in only a handful of launches")
            bench.show("  changed, and exit 0", str(self.rare[MISSED]))
        if self.accepted:
            print(f"{len(self.accepted)} correct replacements")
            bench.show("  accepted", str(sum(self.accepted)), "all", all(self.accepted))
            first, second = map(min, zip(*self.shares, strict=True))
            bench.show("  least share replaced in run 1", f"{first:.1%}")
            target, met = f"{LEAST_REPLACED:.0%}", second >= LEAST_REPLACED
            bench.show("  least share replaced in run 2", f"{second:.1%}", target, met)


def objection(application: Application, run: Run) -> str:
    """Returns why a run does not count as accepting a correct replacement, or nothing."""
    ending = application.ending(run)
    if ending == REFUSED:
        return f"{ending}: {run.messages.strip()[-600:]}"
    if failure := run.replacement["failure"]:
        return f"launch {failure['launch']}: {failure['message']}"
    return "" if ending == UNCHANGED and run.status == 0 else f"{ending}, status {run.status}"


def control(bench: Bench, application: Application, case: Case) -> None:
    """Builds a replacement into the application, to show that it is as wrong as it claims."""
    source = case.source(application.source)
    if case.table.get("needs_cldyno"):
        bench.show(f"  {case.name}", "only cldyno can launch it")
        return
    errors = application.errors(output_of(application.command_with(source, "control.cl")))
    changed = [launch for launch, error in enumerate(errors, 1) if error > TOLERANCE]
    figure = f"{len(changed)} launches differ, from {changed[0]}" if changed else "unchanged"
    met = bool(changed) != case.correct
    bench.show(f"  {case.name}", f"{figure}; error {max(errors):.1g}", met=met)


def add_options(parser: argparse.ArgumentParser) -> None:
    add_device(parser)
    parser.add_argument(
        "--only",
        default="*",
        metavar="PATTERN",
        help="the replacements to run, such as 'axpby.*' or '*.correct.*'",
    )
    parser.add_argument(
        "--applications",
        type=Path,
        metavar="PROGRAM",
        help="a build of tools/kernels/replacing_applications.cpp (default: compile it)",
    )
    parser.add_argument(
        "--controls",
        action="store_true",
        help="test the cases instead: the applications launch each one themselves, throughout",
    )


def replacing(bench: Bench) -> None:
    """Counts the wrong replacements that `record --replace` misses, and the correct ones it uses.

    Ten applications launch a kernel 1000 times each, with changing sizes, scalars, data and
    aliasing. Each replacement in tools/kernels/replacing.toml is an edit of the first launch's
    capture, and runs twice. A wrong one is missed if the output changes while cldyno exits 0.
    Faults that show in only a handful of launches are counted apart, and have no target.
    """
    options = bench.options
    kernels = cases_in(CASES)
    chosen = {
        name: cases
        for name, kernel in kernels.items()
        if (
            cases := [
                Case(case, kind == "correct", table)
                for kind in ("wrong", "correct")
                for case, table in kernel[kind].items()
                if fnmatch(f"{name}.{kind}.{case}", options.only)
            ]
        )
    }
    if not chosen:
        raise SystemExit(f"nothing matches '{options.only}'; the names are the tables of {CASES}")
    score = Score()
    with workspace(bench) as folder:
        program = options.applications or compiled("replacing_applications.cpp", folder, "-lOpenCL")
        for name, cases in chosen.items():
            print(name, flush=True)
            source = kernels[name]["source"]
            application = Application(program.absolute(), name, source, folder / name)
            for case in cases:
                if options.controls:
                    control(bench, application, case)
                else:
                    add = score.add_correct if case.correct else score.add_wrong
                    add(bench, application, case, run_twice(bench, application, case))
    score.show(bench)
