"""Times work, and interleaves the contenders so that a machine's drift affects them alike."""

import random
import time
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


def timed(
    work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> tuple[Value, float]:
    """Returns what the work returns, and the seconds that it took."""
    start = time.perf_counter()
    value = work(*args, **kwargs)
    return value, time.perf_counter() - start


def take_turns(
    contenders: Mapping[Key, Callable[[], Value]], rounds: int, shuffled: bool = False
) -> dict[Key, list[Value]]:
    """Calls each contender once per round, and returns each one's values in the rounds' order."""
    keys = list(contenders)
    values: dict[Key, list[Value]] = {key: [] for key in keys}
    for turn in range(rounds):
        for key in random.Random(turn).sample(keys, len(keys)) if shuffled else keys:
            values[key].append(contenders[key]())
    return values


def ratios(numerators: list[float], denominators: list[float]) -> list[float]:
    """Returns the ratio within each round."""
    return [above / below for above, below in zip(numerators, denominators, strict=True)]
