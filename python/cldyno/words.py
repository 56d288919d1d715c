"""Turns Python's values into the words of a command line."""

import difflib
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from .errors import Error
from .memory import MemoryFiles
from .program import Option
from .results import Fields, Report, Result

# These options' own names are a keyword of Python or a single letter, or belong with one.
KEYWORDS = {"global_size": "global", "local_size": "local", "defines": "D", "include": "I"}


class Speller:
    def __init__(self, command: str, options: Mapping[str, Option], files: MemoryFiles) -> None:
        self._command = command
        self._options = options
        self._files = files

    def positional(self, value: Any) -> str:
        if isinstance(value, Report | Result):
            report = value if isinstance(value, Report) else value.report
            return self._files.add_bytes("report.json", report.json.encode())
        return self._text("a positional value", value)

    def arguments(self, args: Any) -> list[str]:
        if not isinstance(args, Mapping):
            raise Error("args takes a dict by the kernel's argument names, as in args={'x': x}")
        words = []
        for name, value in args.items():
            if not (isinstance(name, str) and name.isidentifier()):
                raise Error(f"args: {name!r} is no name; use the kernel's argument names")
            words.append(f"{name}={self._argument(name, value)}")
        return words

    def option(self, keyword: str, value: Any) -> list[str]:
        option = self._find(keyword)
        if value is None:
            return []
        if not option.placeholder:
            if not isinstance(value, bool | np.bool_):
                raise Error(f"{keyword} is a switch; give True or False")
            return [option.flag] if value else []
        texts = self._texts(keyword, option, value)
        if not option.repeatable:
            if len(texts) > 1 and option.placeholder.startswith(("FILE", "DIR", "PROGRAM")):
                raise Error(f"{keyword} takes one {option.placeholder}, and no list")
            texts = [",".join(texts)]
        # Joined to its option, a value may start with a dash.
        joint = "=" if option.flag.startswith("--") else ""
        words = []
        for text in texts:
            # In a sweep an empty text is a value too, such as no build options.
            words += [option.flag + joint + text] if text else [option.flag, ""] * (len(texts) > 1)
        return words

    def _find(self, keyword: str) -> Option:
        name = KEYWORDS.get(keyword, keyword)
        if name in self._options:
            return self._options[name]
        spelt = {name: keyword for keyword, name in KEYWORDS.items()}
        near = difflib.get_close_matches(keyword, [spelt.get(n, n) for n in self._options], n=1)
        advice = f"did you mean {near[0]}?" if near else f"see `cldyno {self._command} --help`"
        raise Error(f"{self._command} has no option '{keyword}'; {advice}")

    def _texts(self, keyword: str, option: Option, value: Any) -> list[str]:
        if isinstance(value, Report | Result):
            return [self.positional(value)]
        if isinstance(value, Mapping) and not isinstance(value, Fields):
            if "NAME" not in option.placeholder or "=" not in option.placeholder:
                raise Error(f"{keyword} takes {option.placeholder}, and no dict")
            return [self._named(keyword, option, *pair) for pair in value.items()]
        if is_array(value) and "FILE" in option.placeholder:
            raise Error(f"{keyword} takes no bare array; give it as in expect={{'y': array}}")
        if not is_sequence(value):
            return [self._text(keyword, value)]
        # A flat sequence is one size, such as (64, 4). A sequence of those has one for each entry.
        if "," in option.placeholder and not any(map(is_sequence, value)):
            return [self._text(keyword, value)]
        return [self._text(keyword, item) for item in value]

    def _named(self, keyword: str, option: Option, name: str, value: Any) -> str:
        if option.placeholder.endswith("FILE") and not isinstance(value, str | os.PathLike):
            return f"{name}={self._files.add_array(f'{keyword}.{name}', value)}"
        return name if value is None else f"{name}={self._text(f'{keyword}: {name}', value)}"

    def _argument(self, name: str, value: Any) -> str:
        if value is None:
            return "null"
        if isinstance(value, os.PathLike):
            return f"@{os.fspath(value)}"
        if is_array(value) or isinstance(value, np.void):
            return "@" + self._files.add_array(name, value)
        if isinstance(value, Mapping):
            fields = (f"{field}={self._argument(name, item)}" for field, item in value.items())
            return "{" + ",".join(fields) + "}"
        if isinstance(value, complex | np.complexfloating):
            value = (value.real, value.imag)
        if isinstance(value, tuple):
            return f"({self._text(name, value)})"
        if isinstance(value, list) and value:
            if any(is_array(item) or isinstance(item, list) for item in value):
                raise Error(f"{name}: a list sweeps single values; give one NumPy array for data")
            return ",".join(self._argument(name, item) for item in value)
        return self._text(name, value)

    def _text(self, what: str, value: Any) -> str:
        if isinstance(value, Fields) and "platform" in value:
            value = value.index  # one of devices()
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if isinstance(value, str | os.PathLike):
            return str(os.fspath(value))
        if isinstance(value, int):
            return str(int(value))
        if isinstance(value, float):
            return repr(value)
        if not is_sequence(value):
            raise Error(f"{what} is a {type(value).__name__}; give a number, a string or a list")
        if len(value) == 0:
            raise Error(f"{what} is empty; give at least one value")
        if isinstance(value, range) and value.step > 0 and len(value) > 1:
            return f"{value[0]}..{value[-1]}:{value.step}"
        return ",".join(self._text(what, item) for item in value)


def is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and getattr(value, "shape", None) != ()


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or is_array(value)
