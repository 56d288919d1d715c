"""The program's JSON, as objects whose fields are attributes."""

import html
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, overload

from .memory import Array


class Fields(Mapping[str, Any]):
    """An object of the JSON. Its fields can be read as attributes, or by name."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        return wrapped(self._fields[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"there is no field '{name}'; see dir() for those there are")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return repr(self._fields)

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields flat, with keys such as `seconds.kernel` and `params.W`."""
        return dict(flattened(self._fields, ""))


class Outputs(dict[str, Array]):
    def __missing__(self, name: str) -> Array:
        raise KeyError(
            f"'{name}' is not among the outputs, which are {', '.join(self)}"
            if self
            else "there are no outputs; only run() returns them, and only if the kernel has run"
        )


class Result(Fields):
    """One configuration. docs/results.md lists its fields."""

    def __init__(self, fields: Mapping[str, Any], report: "Report", outputs: Outputs) -> None:
        super().__init__({**fields, "params": typed_values(fields.get("params") or {})})
        self.report = report
        self.outputs = outputs
        """The output buffers as arrays. `result["outputs"]` has the JSON's summaries of them."""

    def __bool__(self) -> bool:
        return bool(self.status == "ok")

    @property
    def global_size(self) -> tuple[int, ...]:
        return tuple(self["global"] or ())

    @property
    def local_size(self) -> tuple[int, ...]:
        return tuple(self["local"] or ())

    def to_dicts(self) -> list[dict[str, Any]]:
        return [self.to_dict()]

    def __str__(self) -> str:
        return f"{self!r}" if len(self.report) > 1 or self.message else str(self.report)

    def __repr__(self) -> str:
        seconds = self.seconds and self.seconds.get("kernel")
        parts = [self.kernel, self.label, self.status, seconds and f"{seconds:.3g} s", self.message]
        return f"<Result {', '.join(dict.fromkeys(filter(None, parts)))}>"

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class Report(Sequence[Result]):
    """What one command found: a sequence of results, with the JSON's fields as attributes."""

    def __init__(
        self,
        json: str,
        text: str,
        exit_status: int,
        outputs: Mapping[str, Array],
        render: Callable[["Report", str], str],
    ) -> None:
        self.json = json
        self.exit_status = exit_status
        self._text = text
        self._outputs = Outputs(outputs)
        self._render = render

    @cached_property
    def _fields(self) -> Fields:
        fields = json.loads(self.json or "{}")
        for name in ("best", "best_overall"):
            if fields.get(name):
                fields[name] = typed_values(fields[name])
        return Fields(fields)

    @cached_property
    def _rows(self) -> list[Fields]:
        return self._fields.get("results") or []

    @property
    def results(self) -> list[Result]:
        return list(self)

    @property
    def best(self) -> dict[str, Any] | None:
        """The parameters of a search's winner, or None if it has none."""
        best = self._fields.get("best")
        return None if best is None else dict(best)

    @property
    def winners(self) -> list[Result]:
        """The winner of each search that has one. There is a search for each problem size."""
        searches = self._fields.get("searches") or ()
        return [self[search.winner] for search in searches if search.winner is not None]

    @cached_property
    def html(self) -> str:
        """The page that --html writes."""
        return self._render(self, "html")

    def to_dicts(self) -> list[dict[str, Any]]:
        """Returns a row for each result, or each recorded kernel, for `pandas.DataFrame`."""
        application = self._fields.get("application")
        return [row.to_dict() for row in (application.kernels if application else self)]

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        if isinstance(index, slice):
            return self.results[index]
        # If the report kept its results, a cycle would keep large outputs from being freed.
        return Result(self._rows[index]._fields, self, self._outputs)

    def __len__(self) -> int:
        return len(self._rows)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fields, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __str__(self) -> str:
        return self._text or (self._render(self, "text") if self._has_page() else "")

    __repr__ = __str__

    def _has_page(self) -> bool:
        return "results" in self._fields

    def _repr_html_(self) -> str:
        if not self._has_page():
            return f"<pre>{html.escape(str(self))}</pre>"
        # A frame keeps the page's styles out of the notebook.
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" title="cldyno report" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>'
        )


def wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields(value)
    return [wrapped(item) for item in value] if isinstance(value, list) else value


def flattened(fields: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def typed(value: Any) -> Any:
    """Returns the number that a text spells in C, or else the value as it is."""
    if isinstance(value, str):
        with suppress(ValueError):
            return int(value, 8 if re.fullmatch(r"-?0\d+", value) else 0)
        with suppress(ValueError):
            return float(re.sub(r"(?<=[\d.])f$", "", value))
    return value


def typed_values(values: Mapping[str, Any]) -> dict[str, Any]:
    # INFINITY and NAN are macros, which Python's spelling would not name again.
    return {
        name: value if value in ("INFINITY", "-INFINITY", "NAN") else typed(value)
        for name, value in values.items()
    }
