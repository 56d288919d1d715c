"""The program under test, its devices, and the table of figures and targets."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from .processes import output_of

ROOT = Path(__file__).resolve().parents[3]
KERNELS = ROOT / "tools" / "kernels"
Json = dict[str, Any]


class Bench:
    """Every benchmark is a function of one of these."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.program = str(options.program)
        self.missed = 0
        real = [d for d in reversed(self.report("devices")["devices"]) if not d["simulator"]]
        # This has the first device of each type.
        self.devices: dict[str, Json] = {device["type"]: device for device in real}

    def opencl(self) -> list[str]:
        """Returns the types of OpenCL device that the machine has, the GPU first."""
        kinds = [kind for kind in ("gpu", "cpu") if kind in self.devices]
        if not kinds:
            raise SystemExit("there is no OpenCL device; see `cldyno devices`")
        return kinds

    def command(self, arguments: str, *more: str) -> list[str]:
        """Splits `arguments` at spaces, and passes each of `more` as one word."""
        return [self.program, *arguments.split(), *more]

    def report(self, arguments: str, *more: str, folder: Path | None = None) -> Json:
        """Runs cldyno, and returns its JSON. A failure ends the benchmark."""
        report: Json = json.loads(output_of(self.command(arguments, *more, "--json=-"), folder))
        return report

    def status(self, arguments: str) -> int:
        """Runs cldyno, and returns its exit status."""
        return subprocess.run(self.command(arguments), capture_output=True, check=False).returncode

    def show(self, what: str, figure: str, target: str = "", met: bool = True) -> None:
        """Prints a row of the table. A row that misses its target makes the exit status 1."""
        self.missed += not met
        verdict = (f"target {target}: " if target else "") + ("met" if met else "MISSED")
        judged = target or not met
        print(f"{what:<44} {figure:<46} {verdict if judged else ''}".rstrip(), flush=True)

    def at_least(self, what: str, figure: float, target: float = 0) -> None:
        """Prints a number, and its lower bound unless that is 0."""
        self.show(what, f"{figure:.3f}", f"{target:g}" if target else "", figure >= target)


def giga(result: Json, rate: str = "items_per_second") -> str:
    return f"{result['rates'][rate] / 1e9:.4g}"
