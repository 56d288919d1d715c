"""The options that several benchmarks take."""

import argparse
from collections.abc import Callable

import tomllib

from .bench import KERNELS, Json


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", choices=["cpu", "gpu"], default="cpu", help="the type (default: cpu)"
    )


def add_count(
    parser: argparse.ArgumentParser, flag: str, default: int, meaning: str, least: int = 1
) -> None:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"it must be at least {least}")
        return int(text)

    parser.add_argument(
        flag, type=count, default=default, metavar="N", help=f"{meaning} (default: {default})"
    )


def cases_in(file: str) -> dict[str, Json]:
    """Returns the tables of a TOML file in tools/kernels."""
    return tomllib.loads((KERNELS / file).read_text())


def case_in(*files: str) -> Callable[[str], str]:
    """Returns an argument type that accepts the names of those files' tables."""

    def case(name: str) -> str:
        if name not in (cases := [name for file in files for name in cases_in(file)]):
            raise argparse.ArgumentTypeError(
                f"there is no '{name}'; choose from {', '.join(cases)}"
            )
        return name

    return case
