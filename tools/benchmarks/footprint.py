"""How much memory and time cldyno takes for a large grid, and for a large sweep."""

from .common.bench import Bench
from .common.processes import children_of, peak_resident_bytes, scratch, while_running
from .common.timing import timed


def tree_bytes(pid: int) -> int:
    """Returns the peak resident memory of a process and of its descendants, summed."""
    return peak_resident_bytes(pid) + sum(map(tree_bytes, children_of(pid)))


def peak_bytes(command: list[str]) -> int:
    """Runs a command, and returns the peak resident memory of its processes."""
    return max(map(tree_bytes, while_running(command, 0.02)), default=0)


def memory(bench: Bench) -> None:
    """Measures peak host memory at 512^3, with a late step verified and with saving."""
    fields = 3 * 4 * 512**3
    for device in (*bench.opencl(), "openmp"):
        with scratch() as folder:
            arguments = f"run iso3dfd 512 512 512 4 --samples 2 --device {device} --save"
            peak = peak_bytes(bench.command(arguments, f"prev={folder}/field.npy"))
        figure = f"{peak / 2**30:.2f} GiB, {peak / fields:.2f} times the fields"
        bench.show(f"peak host memory on {device}", figure, "3", peak <= 3 * fields)


def sweep(bench: Bench) -> None:
    """Measures how time, memory and the JSON grow with the number of configurations."""
    with scratch() as folder:
        kernel, saved = folder / "add.cl", folder / "sweep.json"
        kernel.write_text("__kernel void add(__global int* a, int p, int q) { a[0] = p + q; }")
        for count in (1000, 10000):
            p, q = (",".join(map(str, range(n))) for n in (100, count // 100))
            for what, arguments in (
                (
                    "compare",
                    f"{kernel} p={p} q={q} a=zeros:1 --global 1 --samples 3 --json {saved}",
                ),
                ("report", f"{saved} --html {folder}/sweep.html"),
            ):
                peak, seconds = timed(peak_bytes, bench.command(f"{what} {arguments}"))
                figure = f"{seconds:.1f} s, {peak / 2**20:.0f} MiB"
                figure += f", {saved.stat().st_size / 1e6:.1f} MB of JSON"
                bench.show(f"{what}, {count} configurations", figure, "1 GiB", peak <= 2**30)
