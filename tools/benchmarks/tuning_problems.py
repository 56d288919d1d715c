"""The problems that both tuners get: kernels, search spaces, inputs and expected outputs."""

from dataclasses import dataclass
from pathlib import Path

from .common.bench import KERNELS
from .common.packages import load

TOLERANCE = 1e-4


@dataclass
class Problem:
    kernel: str
    size: int
    space: dict[str, list[int]]

    def source(self) -> Path:
        return KERNELS / f"{self.kernel}.cl"

    def inputs(self) -> list[str]:
        return ["a", "b"] if self.kernel == "gemm" else ["a"]


def problems(device: str) -> list[Problem]:
    gpu = device == "gpu"
    gemm = {"LX": [8, 16], "LY": [4, 8, 16], "TM": [1, 4], "TN": [2, 4, 8], "TK": [8, 16]}
    blur = {"LX": [8, 16, 32, 64], "LY": [1, 2, 4, 8], "TM": [1, 2, 4, 8]}
    return [
        Problem("gemm", 2048 if gpu else 256, gemm),
        Problem("blur", 4096 if gpu else 1024, blur),
    ]


def large_problem(device: str) -> Problem:
    """Returns gemm with a space that is large enough to need a guided search."""
    sizes = [1, 2, 4, 8]
    space = {
        "LX": [8, 16, 32],
        "LY": [4, 8, 16, 32],
        "TM": sizes,
        "TN": sizes,
        "TK": [4, 8, 16, 32],
    }
    return Problem("gemm", 2048 if device == "gpu" else 256, space)


def write_arrays(problem: Problem, folder: Path) -> None:
    numpy = load("numpy")
    n = problem.size
    a, b = numpy.random.default_rng(1).uniform(-1, 1, (2, n, n)).astype("float32")
    padded = numpy.pad(a, 1, mode="edge")
    blurred = sum(padded[y : y + n, x : x + n] for y in range(3) for x in range(3)) / 9
    for name, array in {
        "a": a,
        "b": b,
        "c": a @ b if problem.kernel == "gemm" else blurred,
    }.items():
        numpy.save(folder / f"{name}.npy", array)
