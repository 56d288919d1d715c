"""The committed list of verdicts, which the mutation benchmark checks and updates."""

from collections import Counter

from .common.bench import KERNELS

PINNED = KERNELS / "mutation_verdicts.txt"

# A case is a kind and a name, such as "rewrite fma". Verdicts are by kernel, and then by case.
Verdicts = dict[str, dict[str, str]]

# A higher merit is a better verdict. Any other status, such as `crashed`, has a merit of 0.
MERIT_OF_CORRECT = {"ok": 2, "unverified": 1}
MERIT_OF_FAULTY = {"wrong": 1, "unverified": -1, "ok": -2}


def read_pinned() -> tuple[str, Verdicts]:
    """Returns the list's opening comment, and its verdicts."""
    comment, *sections = PINNED.read_text().strip().split("\n\n")
    pinned: Verdicts = {}
    for section in sections:
        heading, *lines = section.splitlines()
        rows = (line.split(maxsplit=1) for line in lines)
        pinned[heading.strip("[]")] = {case: status for status, case in rows}
    return comment, pinned


def update_pinned(found: Verdicts, kernels: list[str]) -> None:
    """Replaces the verdicts of the kernels that ran, and drops those of deleted kernels."""
    comment, pinned = read_pinned()
    merged = pinned | found
    sections = [comment]
    for kernel in (name for name in kernels if name in merged):
        lines = [f"{status:<11} {case}" for case, status in merged[kernel].items()]
        sections.append("\n".join([f"[{kernel}]", *lines]))
    PINNED.write_text("\n\n".join(sections) + "\n")


def is_better(case: str, before: str, now: str, harmless: bool) -> bool:
    # Rejecting a mutant that changes no result is as likely a false alarm as a gain.
    if harmless and before == "ok":
        return False
    merit = MERIT_OF_CORRECT if case.startswith("rewrite") else MERIT_OF_FAULTY
    return merit.get(now, 0) > merit.get(before, 0)


def compare_with_pinned(
    found: Verdicts, harmless: set[tuple[str, str]], whole: bool
) -> Counter[str]:
    """Prints each verdict that differs from the list, and counts each kind of change.

    `harmless` has the kernel and case of each mutant that changed no result beyond rounding.
    `whole` says that every kernel ran, so that one which is only in the list is missing.
    """
    pinned = read_pinned()[1]
    changes: Counter[str] = Counter()
    for kernel in found | pinned if whole else found:
        listed, ran = pinned.get(kernel, {}), found.get(kernel, {})
        for case in listed | ran:
            before, now = listed.get(case, "not listed"), ran.get(case, "not run")
            if case not in listed or case not in ran:
                change = "missing"
            elif now == before:
                change = "unchanged"
            elif is_better(case, before, now, (kernel, case) in harmless):
                change = "better"
            else:
                change = "worse"
            changes[change] += 1
            if change != "unchanged":
                print(f"{change}: {kernel}, {case}: was {before}, is {now}")
    return changes
