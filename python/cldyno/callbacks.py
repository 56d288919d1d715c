"""Answers the program when it sends outputs, or asks for a reference or a checker.

Each request has a connection of its own. Its first line is the kind, and each further line is
`in NAME PATH`, `out NAME PATH`, `writes NAME` or `value NAME TEXT`. The arrays are .npy files in
the sender's memory, which last until the answer is complete. host/support/caller.hpp is the other
side.
"""

import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter, signature
from typing import Any

import numpy as np

from .errors import Error
from .memory import Array, MemoryFiles, receive_array
from .results import typed
from .words import is_sequence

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

    def add(self, role: str, function: Function, defines: Any) -> str:
        """Returns the value of --reference or --checker that makes the program call it."""
        names = [each.name for each in parameters_of(role, function)]
        self._functions[role] = function
        name = getattr(function, "__name__", "")
        # An interrupted search is resumed only while this file is the same. Nothing shows that
        # a function, with all that it refers to, still is.
        path = self._files.add_bytes(name if name.isidentifier() else role, os.urandom(16))
        if role == "checker":
            return path
        if isinstance(defines, Mapping):
            names += [name for name, value in defines.items() if not is_sequence(value)]
        return f"{path}({','.join(names)})"

    def answer(self, text: str) -> str:
        request = self._parse(text)
        if request.kind == "reference":
            return self._compute(request)
        if request.kind == "tentative reference":
            # These are an input set's values, which may lie outside the function's domain.
            with suppress(Exception), np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return self._compute(request)
            return "refused\n"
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
        names = [each.name for each in parameters_of("checker", checker) if is_required(each)]
        dicts = [request.inputs, request.outputs]
        if len(names) == 1:
            dicts = [request.outputs]
        elif names == ["outputs", "inputs"]:
            dicts.reverse()
        try:
            verdict = checker(*dicts)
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


def parameters_of(role: str, function: Function) -> list[Parameter]:
    """Returns the parameters that are left to fill, and refuses a function that names none."""
    try:
        parameters = list(signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = None
    if (
        parameters is None
        or isinstance(function, np.ufunc)
        or (parameters and parameters[0].kind == Parameter.VAR_POSITIONAL)
    ):
        example = "lambda x: f(x)" if role == "reference" else "lambda inputs, outputs: ..."
        raise Error(f"the {role} does not name its parameters; wrap it, as in {example}")
    bound = function.keywords if isinstance(function, partial) else {}
    parameters = [p for p in parameters if p.name not in bound and p.kind != p.VAR_POSITIONAL]
    if role == "checker" and (sum(map(is_required, parameters)) > 2 or not parameters):
        raise Error("a checker takes dicts of the inputs and the outputs, or of the outputs alone")
    return parameters


def is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty and parameter.kind != Parameter.VAR_KEYWORD


def call_by_name(function: Function, inputs: dict[str, Any]) -> Any:
    """Passes the inputs that the function names. A single other parameter gets them as a dict."""
    parameters = parameters_of("reference", function)
    named = {each.name: inputs[each.name] for each in parameters if each.name in inputs}
    lacking = [each.name for each in parameters if each.name not in inputs and is_required(each)]
    if len(lacking) == 1 and not named:
        return function(inputs)
    if lacking:
        raise Error(
            f"the reference takes '{lacking[0]}', which the kernel does not have; "
            f"name its parameters after {', '.join(inputs)}"
        )
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        named = dict(inputs)
    first = [named.pop(p.name, p.default) for p in parameters if p.kind == p.POSITIONAL_ONLY]
    return function(*first, **named)
