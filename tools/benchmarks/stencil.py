"""The stencil's speed against the bandwidth limit and against its peers."""

import argparse
import random
import statistics
import sys
from collections import defaultdict

from .common.bench import Bench
from .common.options import add_count
from .common.packages import how_to_install, is_installed
from .stencil_peers import Peer, devito, inputs, jax, seconds_per_step, torch

Size = tuple[int, int, int]


def measure(bench: Bench, size: Size, rows: str, peers: list[Peer], count: int) -> dict[str, float]:
    """Returns Gpoints/s for each kernel, each peer and the triad's bandwidth limit."""
    wanted = [] if bench.options.no_peers else peers
    found = [peer for peer in wanted if is_installed(peer.__name__)]
    for peer in set(wanted) - set(found):
        print(f"{peer.__name__} is left out; run: {how_to_install(peer.__name__)}", file=sys.stderr)
    ready = {peer.__name__: peer(inputs(size[0])) for peer in found}
    options = "--no-tuned --limit --budget 1 --samples 5"
    seen: dict[str, list[float]] = defaultdict(list)
    for turn in range(bench.options.turns if ready else 1):
        problem = f"iso3dfd {' '.join(map(str, size))} --verify {'off' if turn else 'quick'}"
        report = bench.report(f"compare {problem} {rows} {options}")
        for row in report["results"]:
            seen[row["kernel"]].append(row["rates"]["items_per_second"])
        seen["limit"].append(max(row["rates"]["items_per_second"] for row in report["limits"]))
        for name, steps in ready.items():
            seconds = statistics.median(seconds_per_step(steps, count) for _ in range(3))
            seen[name].append(size[0] ** 3 / seconds)
    print(" x ".join(map(str, size)))
    rates = {name: statistics.median(values) / 1e9 for name, values in seen.items()}
    for name, rate in rates.items():
        bench.at_least(f"  {name}, Gpoints/s", rate)
    return rates


def shot(bench: Bench, device: str, steps: int) -> None:
    """Compares the shot's rate per computed point with iso3dfd's. The two take turns."""

    def rate(workload: str, turn: int) -> float:
        options = f"--device {device} --no-tuned --verify {'off' if turn else 'quick'}"
        report = bench.report(f"run {workload} 512 512 512 {steps} {options} --samples 3")
        return float(report["results"][0]["rates"]["items_per_second"])

    ratios = [rate("shot", turn) / rate("iso3dfd", turn) for turn in range(bench.options.turns)]
    bench.at_least("  shot / iso3dfd at 512^3", statistics.median(ratios), 0.92)


def on_gpu(bench: Bench) -> None:
    name = bench.devices["gpu"]["name"]
    print(name)
    targets = {200: 0.82, 512: 0.9} if "H100" in name else {}
    targets |= {512: 0.85} if "H200" in name else {}
    rows = "--device gpu --kernel 6_gpu"
    own = {}
    for n in (128, 200, 256, 512, 1024):
        rates = measure(bench, (n, n, n), rows, [torch, jax] if n == 512 else [], 20)
        own[n] = rates["6_gpu"]
        bench.at_least("  6_gpu / bandwidth limit", own[n] / rates["limit"], targets.get(n, 0))
    odd = measure(bench, (500, 501, 503), rows, [], 0)["6_gpu"]
    bench.at_least("  6_gpu / its rate at 512^3", odd / own[512], 0.9)
    shot(bench, "gpu", 100)
    draw = random.Random(bench.options.seed)
    fractions = []
    for _ in range(bench.options.shapes):
        nx, ny, nz = (draw.randint(256, 1024) for _ in range(3))
        rates = measure(bench, (nx, ny, nz), rows, [], 0)
        fractions.append(rates["6_gpu"] / rates["limit"])
    if fractions:
        median = statistics.median(fractions)
        wanted = 0.85 if "H100" in name else 0.82 if "H200" in name else 0
        bench.at_least("  median over the random shapes", median, wanted)
        bench.at_least("  worst of the random shapes", min(fractions), 0.8 if "H100" in name else 0)


def on_cpu(bench: Bench) -> None:
    host = bench.devices["openmp"]
    print(f"{host['name']}, {host['compute_units']} threads")
    many = host["compute_units"] > 2
    rows = "--device openmp --kernel 5_blocked --kernel 6_tuned"
    rows += " --device cpu --kernel 6_cpu" if "cpu" in bench.devices else ""
    for n in (256, 512):
        rates = measure(bench, (n, n, n), rows, [devito], 10 if n == 256 else 2)
        tuned = rates["6_tuned"]
        bench.at_least("  6_tuned / bandwidth limit", tuned / rates["limit"], 0.75 if many else 0)
        bench.at_least("  6_tuned / 5_blocked", tuned / rates["5_blocked"], 2 if many else 2.2)
        if "devito" in rates:
            bench.at_least("  6_tuned / Devito", tuned / rates["devito"], 0 if many else 1.4)
        if "6_cpu" in rates:
            bench.at_least("  6_cpu / 6_tuned", rates["6_cpu"] / tuned, 0.9)
    if "cpu" in bench.devices:
        shot(bench, "cpu", 10)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=["gpu", "cpu"], help="measure only this type of device")
    add_count(parser, "--turns", 3, "runs of cldyno and of each peer, alternating")
    add_count(parser, "--shapes", 20, "random shapes to time on a GPU", least=0)
    add_count(parser, "--seed", 713832, "the seed of the random shapes", least=0)
    parser.add_argument("--no-peers", action="store_true", help="measure only cldyno")


def stencil(bench: Bench) -> None:
    """Compares iso3dfd with the bandwidth limit, and with Devito, PyTorch and JAX.

    The peers are those that this Python can import: Devito on the CPU, PyTorch and JAX on a GPU.
    Each is tuned and checked first. Then cldyno and the peers take turns, and the medians are
    compared.
    """
    only = bench.options.only
    if only == "gpu" and "gpu" not in bench.devices:
        raise SystemExit("there is no GPU; see `cldyno devices`")
    if only != "cpu" and "gpu" in bench.devices:
        on_gpu(bench)
    if only != "gpu":
        on_cpu(bench)
