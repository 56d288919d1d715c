"""How right the advice of `cldyno analyze` is, on pairs of a slow kernel and its fix."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .common.bench import Bench, Json
from .common.options import add_device, case_in, cases_in
from .common.processes import output_of, scratch

PAIRS = "pairs.toml"

# A kernel counts as slow on a device if its fix is at least this much faster there.
SLOW = 1.25
TRAFFIC_TOLERANCE = 0.2
# Traffic below this fraction of L2's is no more than what is left from the launch before.
NEGLIGIBLE_TRAFFIC = 0.01


@dataclass
class Pair:
    name: str
    causes: list[str]
    held_out: bool
    slow: Json
    fixed: Json

    @property
    def gain(self) -> float:
        return float(self.slow["seconds"]["step"] / self.fixed["seconds"]["step"])

    @property
    def top(self) -> Json:
        return dict(self.slow["findings"][0])

    @property
    def in_range(self) -> bool:
        low, high = self.top["gain_low"], self.top["gain_high"]
        return low is not None and low <= self.gain <= high

    @property
    def promise(self) -> float:
        """This is the most that any finding about the fixed kernel promises."""
        return max((f["gain_high"] or 1.0 for f in kernel_findings(self.fixed)), default=1.0)


def kernel_findings(result: Json) -> list[Json]:
    return [finding for finding in result["findings"] if finding["scope"] == "kernel"]


def for_device(value: Any, kind: str) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() <= {"cpu", "gpu"}:
        return for_device(value.get(kind), kind)
    return {key: for_device(each, kind) for key, each in value.items()}


def source_of(pair: Json, form: str) -> str:
    keys = pair | (pair.get(form) or {})
    return (
        f"/* cldyno\nglobal = {keys['global'].split(',')}\nlocal = {keys['local'].split(',')}\n*/\n"
        f"#define FIXED {int(form == 'fixed')}\n"
        f"__kernel void k({keys['parameters']}, int n) {{\n"
        "const long x = get_global_id(0), y = get_global_id(1);\n"
        "const int l = get_local_id(0), L = get_local_size(0);\n"
        f"{keys['body']}\n}}\n"
    )


def measure(command: list[str], name: str, pair: Json, folder: Path) -> Pair:
    folder.mkdir(parents=True, exist_ok=True)
    for form in ("slow", "fixed"):
        (folder / f"{form}.cl").write_text(source_of(pair, form))
    arguments = ["slow.cl", "--kernel=fixed.cl", f"n={pair['n']}", *pair["values"].split()]
    arguments += ["--reference=slow.cl", "--json=result.json"]
    output_of([*command, *arguments], folder)
    slow, fixed = json.loads((folder / "result.json").read_text())["results"]
    return Pair(name, pair["cause"], pair.get("held_out", False), slow, fixed)


def traffic_errors(result: Json) -> dict[str, float]:
    """Returns the model's relative error at each level that the counters measured."""
    levels = {n: t for n, t in result["traffic"].items() if t["simulated_bytes"] is not None}
    least = max((NEGLIGIBLE_TRAFFIC * t["bytes"] for t in levels.values()), default=0)
    return {
        name: (level["simulated_bytes"] - level["bytes"]) / max(level["bytes"], least, 1)
        for name, level in levels.items()
    }


def show(pair: Pair) -> None:
    top = pair.top
    estimate = f"{top['gain_low']:.2f} to {top['gain_high']:.2f}" if top["gain_low"] else "none"
    misses = [] if pair.gain >= SLOW else ["not slow"]
    misses += ["wrong cause"] * (pair.gain >= SLOW and top["rule"] not in pair.causes)
    misses += ["outside the range"] * (pair.gain >= SLOW and not pair.in_range)
    misses += [f"the fix is promised {pair.promise:.1f}x"] * (pair.promise > 2)
    for form, result in (("slow", pair.slow), ("fixed", pair.fixed)):
        for level, error in traffic_errors(result).items():
            misses += [f"{form} {level} {error:+.0%}"] * (abs(error) > TRAFFIC_TOLERANCE)
    line = f"{pair.name:22} {pair.gain:7.2f}  {estimate:>16}  {top['rule']:17} {', '.join(misses)}"
    print(line.rstrip(), flush=True)


def summarise(bench: Bench, title: str, pairs: list[Pair], judged: bool = False) -> None:
    slow = [pair for pair in pairs if pair.gain >= SLOW]
    results = [result for pair in pairs for result in (pair.slow, pair.fixed)]
    ranges = [f for result in results for f in result["findings"] if f["gain_low"]]
    errors = [traffic_errors(result).values() for result in results]
    scores = [
        ("the top finding names the cause", 0.85, [p.top["rule"] in p.causes for p in slow]),
        ("the gain is inside its range", 0.8, [pair.in_range for pair in slow]),
        ("a range is at most 3x wide", 1, [f["gain_high"] <= 3 * f["gain_low"] for f in ranges]),
        ("the fix is promised at most 2x", 1, [pair.promise <= 2 for pair in pairs]),
        (
            "the model's traffic is within 20%",
            0.9,
            [max(map(abs, each)) <= TRAFFIC_TOLERANCE for each in errors if each],
        ),
    ]
    print(f"\n{title}: {len(slow)} of {len(pairs)} are slow here")
    for name, target, hits in scores:
        score = f"{sum(hits)} of {len(hits)}" if hits else "not measured"
        if judged and hits:
            bench.show(f"  {name}", score, f"{target:.0%}", sum(hits) >= target * len(hits))
        else:
            bench.show(f"  {name}", score)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", nargs="*", type=case_in(PAIRS), help="only these pairs")
    add_device(parser)
    parser.add_argument("--keep", type=Path, help="a folder for the kernels and their reports")


def advice(bench: Bench) -> None:
    """Scores the advice of `analyze` on pairs of a slow kernel and its fix.

    The pairs are in tools/kernels/pairs.toml. The two kernels of a pair are verified against each
    other, timed in one interleaved run, and analysed. The targets apply to all pairs together.
    """
    options, table = bench.options, cases_in(PAIRS)
    command = bench.command(f"analyze --device={options.device} --budget=0.5 --simulation-budget=4")
    pairs = []
    print(f"{'pair':22} {'gain':>7}  {'estimate':>16}  top finding")
    with scratch() as folder:
        for name in options.pairs or table:
            pair = for_device(table[name], options.device)
            if pair["n"] is not None:
                pairs.append(measure(command, name, pair, (options.keep or folder) / name))
                show(pairs[-1])
    summarise(bench, "Pairs that the rules were fitted to", [p for p in pairs if not p.held_out])
    summarise(bench, "Pairs written after the rules", [p for p in pairs if p.held_out])
    summarise(bench, "All pairs", pairs, judged=True)
