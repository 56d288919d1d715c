"""Makes the sources of a kernel's correct rewrites, and of mutants that each have one fault."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .common.bench import Json

SWAPS = {
    " + ": [" - "],
    " - ": [" + "],
    " * ": [" + "],
    " / ": [" * "],
    " < ": [" + 1 < "],
    " <= ": [" < "],
    " >> ": [" << "],
    " ^ ": [" | "],
    " | ": [" & "],
    "max(": ["min("],
    "min(": ["max("],
    "exp(": ["exp2("],
    "sqrt(": ["cbrt("],
    "fabs(": ["("],
    "erf(": ["tanh("],
}


@dataclass(frozen=True)
class Variant:
    kind: str  # "reference", "rewrite", "fault" or "mutant"
    name: str
    body: str
    global_size: str
    local_size: str = ""


def faults(body: str, output: str, real: bool) -> Iterator[tuple[str, str]]:
    """Yields a name and a body for every fault that applies."""

    def edit(start: int, end: int, text: str) -> tuple[str, str]:
        return f"'{body[start:end]}' to '{text}' at {start}", body[:start] + text + body[end:]

    for old, news in SWAPS.items():
        for found in re.finditer(re.escape(old), body):
            yield from (edit(*found.span(), new) for new in news)
    for found in re.finditer(r"\b\d+\.\d+", body):
        yield edit(*found.span(), repr(float(found[0]) * 1.001 or 0.001))
    for found in re.finditer(r"(?<![\w.(])\d+(?![\w.])", body):
        yield edit(*found.span(), str(int(found[0]) + 1))
    yield "does nothing", ""
    yield "skips the last work-item", f"if (i + 1 == get_global_size(0)) return;\n{body}"
    yield "loses negative results", f"{body}\n{output}[i] = max({output}[i], 0 * {output}[i]);"
    if real:
        yield "loses small results", f"{body}\n{output}[i] *= step(0.001f, fabs({output}[i]));"
        yield "keeps three decimals", f"{body}\n{output}[i] = rint({output}[i] * 1000) / 1000;"


def variants_of(name: str, kernel: Json, mutants: int) -> list[Variant]:
    reference = Variant("reference", "", kernel["body"], kernel.get("global", "n"))
    variants = [reference]
    for kind in ("rewrite", "fault"):
        for label, written in kernel.get(kind, {}).items():
            own = written if isinstance(written, dict) else {"body": written}
            size = own.get("global", reference.global_size)
            variants.append(Variant(kind, label, own["body"], size, own.get("local", "")))
    output_type, output = kernel["out"][0].split()
    # The faults that are appended need one work-item for each element that they change.
    every = [
        (label, body)
        for label, body in faults(reference.body, output, output_type.startswith("float"))
        if f"{output}[i] =" in reference.body or not body.startswith(reference.body)
    ]
    for label, body in random.Random(name).sample(every, min(mutants, len(every))):
        variants.append(replace(reference, kind="mutant", name=label, body=body))
    return variants


def source_of(kernel: Json, variant: Variant) -> str:
    parameters = [f"__global const {p.replace(' ', '* ')}" for p in kernel["in"]]
    parameters += [f"__global {p.replace(' ', '* ')}" for p in kernel["out"]]
    parameters += [*kernel.get("scalars", []), "int n"]
    sizes = {"global": variant.global_size, "local": variant.local_size}
    header = "".join(f"{key} = {text.split(',')}\n" for key, text in sizes.items() if text)
    return (
        f"/* cldyno\n{header}*/\n__kernel void k({', '.join(parameters)}) {{\n"
        f"const int i = get_global_id(0);\n{variant.body}\n}}\n"
    )
