"""How often `cldyno run` judges a kernel rightly: correct rewrites against faulty mutants."""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from .common.bench import Bench, Json
from .common.options import add_count, case_in, cases_in
from .common.packages import load, require
from .common.processes import scratch
from .mutation_pinned import Verdicts, compare_with_pinned, update_pinned
from .mutation_variants import Variant, source_of, variants_of

# A real value has changed beyond rounding if it moved by more than this many units in its last
# place, and by more than this many times what any correct rewrite moves it.
ROUNDING_ULP = 256
REWRITE_MARGIN = 16

REWRITES = "correct rewrites"
BEYOND_ROUNDING = "mutants beyond rounding"
HARMLESS = "other mutants"
NOT_RUN = "mutants that did not run"

# Each file has the category of its written faults. Mutants are made only from the first.
MUTATED = "mutation.toml"
FILES = {
    MUTATED: "",
    "mutation_subtle.toml": "subtle faults",
    "mutation_unseen.toml": "subtle faults, written after the input sets",
}


@dataclass
class Outcome:
    variant: Variant
    status: str
    message: str
    outputs: dict[str, Any]
    failed_elsewhere: bool  # then the outputs are of other inputs, or of a late step


def buffers_of(kernel: Json) -> list[str]:
    return [parameter.split()[1] for parameter in kernel["in"] + kernel["out"]]


def values_of(kernel: Json) -> list[str]:
    values: list[str] = kernel.get("values", "").split()
    if not any(value.startswith("n=") for value in values):
        values.append("n=4096")
    bound = {value.split("=")[0] for value in values}
    return values + [f"{name}=random:n" for name in buffers_of(kernel) if name not in bound]


def run(command: list[str], kernel: Json, variant: Variant, reference: Variant) -> Outcome:
    values, buffers = values_of(kernel), buffers_of(kernel)
    saved = buffers if "--swap" in values else buffers[len(kernel["in"]) :]
    values += [f"--save={name}={name}.npy" for name in saved]
    with scratch() as folder:
        (folder / "k.cl").write_text(source_of(kernel, variant))
        (folder / "reference.cl").write_text(source_of(kernel, reference))
        if variant != reference:
            values.append("--reference=reference.cl")
        done = subprocess.run(
            [*command, "k.cl", *values, "--json=-"], cwd=folder, capture_output=True, text=True
        )
        if not done.stdout:
            raise SystemExit(f"{variant.kind} {variant.name} gave no report:\n{done.stderr}")
        result = json.loads(done.stdout)["results"][0]
        outputs = {path.stem: load("numpy").load(path) for path in folder.glob("*.npy")}
    elsewhere = result["status"] == "wrong" and len(result["verification"]) > 1
    elsewhere = elsewhere and result["verification"][-1]["name"] not in ("run", "probe", "timed")
    return Outcome(variant, result["status"], result["message"], outputs, elsewhere)


def changes_result(mutant: Outcome, reference: Outcome, rewrites: list[Outcome]) -> bool:
    numpy = load("numpy")
    for name, expected in reference.outputs.items():
        actual = mutant.outputs[name]
        allowed = 0
        if expected.dtype.kind == "f":
            moved = [abs(rewrite.outputs[name] - expected) for rewrite in rewrites]
            allowed = numpy.maximum(
                ROUNDING_ULP * numpy.spacing(abs(expected)), REWRITE_MARGIN * numpy.max(moved, 0)
            )
        with numpy.errstate(all="ignore"):
            if not numpy.all(abs(actual.astype("float64") - expected) <= allowed):
                return True
    return False


def category(outcome: Outcome, outcomes: list[Outcome]) -> str:
    if outcome.variant.kind == "rewrite":
        return REWRITES
    if outcome.failed_elsewhere:
        return HARMLESS
    if not outcome.outputs:
        return NOT_RUN
    rewrites = [o for o in outcomes if o.variant.kind == "rewrite" and o.outputs]
    beyond = changes_result(outcome, outcomes[0], rewrites)
    return BEYOND_ROUNDING if beyond else HARMLESS


def judge(bench: Bench, name: str, kernel: Json, mutants: int) -> list[Outcome]:
    """Runs a kernel's variants. The first outcome is the reference's."""
    options = bench.options
    command = bench.command("run --samples=1 --no-cache --timeout=20", f"--device={options.device}")
    variants = variants_of(name, kernel, mutants)
    with ThreadPoolExecutor(options.jobs) as pool:
        return list(pool.map(lambda variant: run(command, kernel, variant, variants[0]), variants))


def summarise(bench: Bench, tally: dict[str, Counter[str]]) -> None:
    for kind, statuses in sorted(tally.items()):
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        target = "none wrong" if kind == REWRITES else ""
        bench.show(
            f"{statuses.total():4} {kind}", counts, target, not (target and statuses["wrong"])
        )
    targets = {BEYOND_ROUNDING: 0.98} | {kind: 0.92 for kind in FILES.values() if kind}
    for kind, least in targets.items():
        if faulty := tally.get(kind):
            caught = 1 - faulty["ok"] / faulty.total()
            bench.show(f"{kind} that are not ok", f"{caught:.1%}", f"{least:.0%}", caught >= least)
    if not tally.keys() & targets.keys():
        bench.show("faulty kernels", "none", "at least 1", met=False)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kernels", nargs="*", type=case_in(*FILES), help="only these kernels")
    parser.add_argument("--device", default="best", help="as for cldyno run (default: best)")
    add_count(parser, "--mutants", 14, "the most mutants of one kernel")
    add_count(parser, "--jobs", 2, "runs at a time")
    pin = parser.add_mutually_exclusive_group()
    pin.add_argument("--check", action="store_true", help="fail if a pinned verdict got worse")
    pin.add_argument("--update", action="store_true", help="pin this run's verdicts")


def mutation(bench: Bench) -> None:
    """Counts the right verdicts of `run` on correct rewrites and on faulty mutants.

    Each kernel of tools/kernels/mutation.toml is run as its correct rewrites, and as mutants that
    each have one small fault. NumPy then decides from the saved outputs which mutants changed a
    result beyond rounding. At least 98% of those must be caught, and no rewrite may be `wrong`.

    mutation_subtle.toml and mutation_unseen.toml have further rewrites, and faults that hardly show
    on the default inputs. At least 92% of those must be caught.

    tools/kernels/mutation_verdicts.txt pins each verdict on PoCL's CPU device. --check fails if
    one verdict is worse than in that list, or if a case is only in the list or only in the run.
    """
    require("numpy")
    options = bench.options
    kernels = {name: (file, kernel) for file in FILES for name, kernel in cases_in(file).items()}
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    found: Verdicts = defaultdict(dict)
    harmless = set()
    for name in options.kernels or kernels:
        file, kernel = kernels[name]
        outcomes = judge(bench, name, kernel, options.mutants if file == MUTATED else 0)
        for outcome in outcomes[1:]:
            kind = FILES[file] if outcome.variant.kind == "fault" else category(outcome, outcomes)
            status = outcome.status
            case = f"{outcome.variant.kind} {outcome.variant.name}"
            tally[kind][status] += 1
            found[name][case] = status
            if kind == HARMLESS:
                harmless.add((name, case))
            if kind not in (HARMLESS, NOT_RUN) and (status == "ok") != (kind == REWRITES):
                print(f"{name}, {case}: {status} {outcome.message}".rstrip(), flush=True)
    summarise(bench, tally)
    if options.update:
        update_pinned(found, list(kernels))
    if options.check:
        changes = compare_with_pinned(found, harmless, whole=not options.kernels)
        counts = ", ".join(f"{changes[c]} {c}" for c in ("unchanged", "better", "worse", "missing"))
        held = not (changes["worse"] or changes["missing"])
        bench.show("pinned verdicts", counts, "none worse or missing", held)
        if changes.total() > changes["unchanged"]:
            print("If these changes are intended, record them with --update.")
