"""The ceilings, the traffic and the findings of `cldyno analyze`, on the built-in kernels."""

import re
import subprocess

from .common.bench import Bench
from .common.packages import has_program
from .common.processes import empty_caches, environment, output_of


def peaks(bench: Bench) -> None:
    """Compares the measured peaks with clpeak's, if that is installed."""
    with empty_caches():
        report = bench.report("peaks")
    seconds = report["wall_seconds"]
    bench.show("peaks, with empty driver caches", f"{seconds:.1f} s", "20 s", seconds < 20)
    own = report["peaks"][0]
    if own["device"]["type"] == "openmp" or not has_program("clpeak"):
        return
    tests = ["--global-bandwidth", "--compute-sp", "--compute-dp", "--transfer-bandwidth"]
    text = output_of(["clpeak", "-p", str(own["device"]["index"]), *tests])
    if own["device"]["name"] not in text:
        raise SystemExit("clpeak measured another device; leave one driver in OCL_ICD_VENDORS")
    # A graphics card transfers mapped buffers fastest. On a CPU, mapping copies nothing.
    maps = own["device"]["type"] == "gpu"
    for name, table, heading, rows in (
        ("DRAM", "bytes_per_second", "Global memory", "float"),
        ("fma_float", "flops_per_second", "Single-precision", "float"),
        ("fma_double", "flops_per_second", "Double-precision", "double"),
        ("upload", "bytes_per_second", "Transfer", "enqueueWrite" + "|enqueueUnmap" * maps),
        ("download", "bytes_per_second", "Transfer", "enqueueRead" + "|enqueueMap" * maps),
    ):
        part = text.split(heading)[1].split("\n\n")[0]
        theirs = max(map(float, re.findall(rf"(?:{rows}).*: ([\d.]+)", part)))
        ours = own[table][name] / 1e9
        figure = f"{ours:.5g} against {theirs:.5g}, {ours / theirs:.0%}"
        bench.show(f"{name} against clpeak", figure, "95%", ours >= 0.95 * theirs)


def cachegrind_misses(bench: Bench, arguments: str) -> list[int]:
    """Returns cachegrind's data misses in the first-level and the last-level cache."""
    caches = ["--cache-sim=yes", "--D1=32768,8,64", "--LL=2097152,16,64"]
    command = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null", *caches]
    command += bench.command(f"run {arguments} --in-process")
    text = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    counts = re.findall(r"(?:D1 |LLd) misses: +([\d,]+)", text)
    return [int(count.replace(",", "")) for count in counts]


def against_cachegrind(bench: Bench, kernel: str) -> None:
    common = f"iso3dfd --kernel {kernel} --threads 1 --samples 1 --verify off"
    caches = "--simulate-caches L1=32K,L2=2M,L3=0"
    row = bench.report(f"analyze {common} steps=1 {caches}")["results"][0]
    one, two = (cachegrind_misses(bench, f"{common} steps={steps}") for steps in (1, 2))
    for level, fewer, more in zip(("L2", "DRAM"), one, two, strict=True):
        error = row["traffic"][level]["read_bytes"] / 64 / (more - fewer) - 1
        figure = f"{error:+.1%} against cachegrind"
        bench.show(f"{kernel}, lines read from {level}", figure, "15%", abs(error) < 0.15)


def traffic(bench: Bench) -> None:
    """Compares simulated traffic with the triad's known byte count, and with cachegrind."""
    for device in bench.devices:
        row = bench.report(f"analyze triad --device {device} --samples 1")["results"][0]
        errors = [x["bytes"] / 16 / row["variables"]["n"] - 1 for x in row["traffic"].values()]
        worst = max(errors, key=abs)
        bench.show(f"triad's traffic on {device}", f"off by {worst:.2%}", "5%", abs(worst) < 0.05)
    if has_program("valgrind"):
        with environment(CLDYNO_SIMD="avx2"):  # valgrind has no AVX-512
            against_cachegrind(bench, "3_reordered")
            against_cachegrind(bench, "5_blocked")


def findings(bench: Bench) -> None:
    """Checks the top finding for each variant at 256^3, and how long the analysis takes."""
    wanted = {"1_serial": "stride", "2_simd": "stride", "3_reordered": "threads"}
    # On a CPU each work-item of 4_private_k reads consecutive addresses, and only vectors gain.
    wanted["4_private_k"] = "stride" if "gpu" in bench.devices else "vectorise"
    wanted["4_threaded"] = "blocking"
    opencl = ["2_basic", "3_linear", "4_private_i", "5_local", "6_gpu", "6_cpu"]
    for kernel in (*wanted, "5_blocked", "6_tuned", *opencl):
        caches = "--simulate-caches L2=512K,L3=4M" if kernel == "4_threaded" else ""
        report = bench.report(f"analyze iso3dfd --kernel {kernel} {caches}")
        row, seconds = report["results"][0], report["wall_seconds"]
        rule, above = row["findings"][0]["rule"], row["roofline"]["above_roof"]
        figure = f"{rule}, in {seconds:.0f} s" + "".join(f", above {name}" for name in above)
        met = rule == wanted.get(kernel, rule) and seconds < 60
        bench.show(f"analyze {kernel}", figure, f"{wanted.get(kernel, 'any')}, 60 s", met)
