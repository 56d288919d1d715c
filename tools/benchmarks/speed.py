"""The speed of the built-in kernels, and of the routes by which a kernel reaches the driver."""

import shutil

from .common.bench import Bench, giga
from .common.processes import empty_caches
from .common.timing import timed


def variants(bench: Bench) -> None:
    """Times `compare iso3dfd` as a new user types it, with the drivers' caches empty."""
    with empty_caches():
        report, seconds = timed(bench.report, "compare iso3dfd --no-cache")
    for result in report["results"]:
        figure = f"{giga(result)} Gpoints/s, {result['status']}"
        bench.show(f"{result['kernel']} on {result['device']['type']}, 256^3", figure)
    bench.show("compare iso3dfd", f"{seconds:.0f} s", "180 s", seconds <= 180)


def modulate(bench: Bench) -> None:
    """Compares the best image kernel with the best plain copy on the same hardware."""
    for devices, target in ((["gpu"], 0.95), (["cpu", "openmp"], 0.9)):
        chosen = [f"--device={device}" for device in devices if device in bench.devices]
        if not chosen:
            continue
        report = bench.report("compare modulate 16384 16384 --kernel fastest --limit", *chosen)
        limit = max(row["rates"]["bytes_per_second"] for row in report["limits"])
        for result in report["results"]:
            share = result["rates"]["bytes_per_second"] / limit
            best = result["rank"] == 1
            bench.show(
                f"modulate {result['kernel']} on {result['device']['type']}, 16384^2",
                f"{giga(result, 'bytes_per_second')} GB/s, {share:.1%} of a copy",
                f"{target:.0%}" if best else "",
                not best or share >= target,
            )


def routes(bench: Bench) -> None:
    """Measures each route's start-up latency on a small grid, and its speed on a large one."""
    has_clang = any(map(shutil.which, ["clang", *(f"clang-{n}" for n in range(14, 30))]))
    for device in bench.opencl():
        features = bench.devices[device]["features"]
        portable = [route for route in ("spirv", "spir") if route in features]
        chosen = ",".join(["source", "binary", *(portable if has_clang else [])])
        common = f"--device {device} --kernel 3_linear --route {chosen}"
        small = bench.report(f"compare iso3dfd 32 32 32 1 {common}")["results"]
        large = bench.report(f"compare iso3dfd {common}")["results"]
        for start, steady in zip(small, large, strict=True):
            what = f"3_linear from {start['route']} on {device}"
            cold, warm = (start["seconds"][key] for key in ("first_result", "first_result_warm"))
            figure = f"{cold * 1e3:.4g} ms cold, {warm * 1e3:.3g} cached, {giga(steady)} Gpoints/s"
            bench.show(what, f"{figure}, {steady['verdict'] or 'baseline'}")
        sooner = small[0]["seconds"]["first_result"] / small[1]["seconds"]["first_result"]
        same = small[0]["outputs"] == small[1]["outputs"]
        figure = f"start-up {sooner:.0f}x faster, {'same' if same else 'DIFFERENT'} output"
        is_pocl = small[0]["device"]["platform"].startswith("Portable")
        met = same and (sooner >= 10 or not is_pocl)
        bench.show("  binary against cold source", figure, "10" if is_pocl else "", met)
