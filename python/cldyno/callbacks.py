"""Answers the program when it sends outputs, or asks for a reference or a checker.

Each request has a connection of its own. Its first line is the kind, and each further line is
`in NAME PATH`, `out NAME PATH`, `writes NAME` or `value NAME TEXT`. The arrays are .npy files in
the sender's memory, which last until the answer is complete. host/support/caller.hpp is the other
side.
"""

import inspect
import marshal
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .errors import Error
from .memory import Array, MemoryFiles, receive_array
from .results import typed

Function = Callable[..., Any]


@dataclass
class Request:
    kind: str
    inputs: dict[str, Any] = field(default_factory=dict)  # arrays and values
    outputs: dict[str, Array] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)


class Callbacks:
    def __init__(self, files: MemoryFiles, args: Mapping[str, Any]) -> None:
        self.outputs: dict[str, Array] = {}
        self._files = files
        self._args = args
        self._functions: dict[str, Function] = {}

    def add(self, role: str, function: Function) -> str:
        """Returns the value of --reference or --checker that makes the program call it."""
        self._functions[role] = function
        name = getattr(function, "__name__", "")
        # An interrupted search is resumed only while this file is the same.
        code = getattr(function, "__code__", None)
        path = self._files.add_bytes(
            name if name.isidentifier() else role,
            marshal.dumps(code, 2) if code else repr(function).encode(),
        )
        return f"{path}({','.join(parameters_of(function))})" if role == "reference" else path

    def answer(self, text: str) -> str:
        request = self._parse(text)
        if request.kind == "reference":
            return self._compute(request)
        if request.kind == "checker":
            return self._judge(request)
        self.outputs.update(request.outputs)
        return "ok\n"

    def _parse(self, text: str) -> Request:
        kind, *lines = text.rstrip("\n").split("\n")
        request = Request(kind)
        for line in lines:
            role, name, rest = (line.split(" ", 2) + [""])[:3]
            given = self._args.get(name)
            if role == "in":
                request.inputs[name] = receive_array(rest, given)
            elif role == "out":
                request.outputs[name] = receive_array(rest, given)
            elif role == "writes":
                request.written.append(name)
            else:
                request.inputs[name] = typed(rest)
        # Vectors and structs that are passed by value stay as the caller gave them.
        for name, given in self._args.items():
            if not isinstance(given, str | list):
                request.inputs.setdefault(name, given)
        return request

    def _compute(self, request: Request) -> str:
        expected = call_by_name(self._functions["reference"], request.inputs)
        written = " and ".join(request.written) or "no buffer"
        if expected is None or (isinstance(expected, Mapping) and not expected):
            raise Error(f"the reference returns nothing; return what {written} must hold")
        if not isinstance(expected, Mapping):
            if len(request.written) != 1 or isinstance(expected, tuple):
                raise Error(f"the kernel can write {written}; return a dict of arrays by name")
            expected = {request.written[0]: expected}
        lines = ["ok"]
        for name, array in expected.items():
            if name not in request.written:
                raise Error(f"the reference returns '{name}', but the kernel writes {written}")
            lines.append(f"{name} {self._files.add_array(f'reference.{name}', array)}")
        return "\n".join(lines) + "\n"

    def _judge(self, request: Request) -> str:
        checker = self._functions["checker"]
        both = (request.inputs, request.outputs)
        try:
            verdict = checker(*(both[1:] if len(parameters_of(checker)) == 1 else both))
        except AssertionError as error:
            return f"wrong\n{str(error).strip()}"
        if isinstance(verdict, str):
            return f"wrong\n{verdict}"
        if not (verdict is None or isinstance(verdict, bool | np.bool_)):
            raise Error(
                f"the checker returns a {type(verdict).__name__}; "
                "return True or None for right outputs, and False or a message for wrong ones"
            )
        return "ok\n" if verdict is None or verdict else "wrong\n"


def parameters_of(function: Function) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind != each.VAR_POSITIONAL]


def call_by_name(function: Function, inputs: dict[str, Any]) -> Any:
    """Passes the inputs that the function names. A single other parameter gets them as a dict."""
    parameters = list(inspect.signature(function).parameters.values())
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        return function(**inputs)
    named = {each.name: inputs[each.name] for each in parameters if each.name in inputs}
    lacking = [p.name for p in parameters if p.name not in inputs and p.default is p.empty]
    if len(lacking) == 1 and not named:
        return function(inputs)
    if lacking:
        raise Error(
            f"the reference takes '{lacking[0]}', which the kernel does not have; "
            f"name its parameters after {', '.join(inputs)}"
        )
    return function(**named)
