"""The commands, their options, their results and their errors."""

import os
import pickle
import re
import subprocess
import sys
import time
from pathlib import Path

import cldyno
import numpy as np
import pandas as pd
import pytest
from cldyno.program import options_of, program_path


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("y[0] = 5", "wrong"),
        ("y[0] = z", "build-failed"),
        ("y[1L << 40] = 1", "crashed"),
    ],
)
def test_a_faulty_kernel_is_a_result(body, status):
    source = f"kernel void k(global int* y) {{ {body}; }}"
    result = cldyno.run(source=source, global_size=1, expect={"y": [4]}, device="cpu")
    assert result.status == status
    assert result.message in repr(result)
    assert {name: list(y) for name, y in result.outputs.items()} == (
        {"y": [5]} if status == "wrong" else {}
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample": 1}, "did you mean samples"),
        ({"globalsize": 1}, "did you mean global_size"),
        ({"cold_caches": "no"}, "True or False"),
        ({"args": [1, 2]}, "takes a dict"),
        ({"args": {"x": object()}}, "x is a object"),
        ({"args": {"a": 1, "b": 2}}, "nothing uses 'b'"),
        ({"defines": {"W": []}}, "W is empty"),
        ({"defines": {"W": [1, 2]}}, "use compare"),
        ({"device": "no such device"}, "no such device"),
        ({"write_workload": "w.toml"}, "cannot hold arrays"),
        ({"csv": "missing/a.csv"}, "folder that exists"),
        ({"csv": ["a.csv", "b.csv"]}, "takes one FILE"),
        ({"defines": {"T": np.float32}}, "T is a type"),
        ({"args": {}}, "values for a=.*, in args"),
        ({"require": "a > 0 and a < 9"}, "write &&"),
        ({"source": None}, "first argument"),
    ],
)
def test_a_mistake_in_the_call_raises(saxpy, change, message):
    with pytest.raises(cldyno.Error, match=message):
        cldyno.run(**saxpy | change)


def test_an_old_json_file_is_not_taken_for_the_result(saxpy):
    assert cldyno.run(**saxpy, json="r.json", samples=1).kernel == "saxpy"
    with pytest.raises(cldyno.Error, match="no such device"):
        cldyno.run(**saxpy, json="r.json", device="no such device")


def test_every_option_of_the_help_is_a_keyword():
    for command, options in options_of(program_path()).items():
        text = subprocess.check_output([program_path(), command, "--help"], text=True)
        flags = set(re.findall(r"^  (?:-\w,)?(--?[\w-]+)", text, re.MULTILINE)) - {"--help"}
        assert {option.flag for option in options.values()} == flags


def test_tune_finds_stores_and_exports_a_winner(saxpy, arrays):
    x, y = arrays
    saxpy["source"] = saxpy["source"].replace("a * x", "(W == 32 ? a : 0) * x")
    saxpy |= {"local_size": "W", "expect": {"y": 2 * x + y}}
    report = cldyno.tune(**saxpy, defines={"W": range(16, 65, 16)}, export="saxpy.h")
    assert report.best == {"W": 32}
    assert "saxpy_find" in Path("saxpy.h").read_text()
    frame = pd.DataFrame(report.to_dicts()).set_index("params.W")
    assert frame["status"][[16, 32, 64]].tolist() == ["wrong", "ok", "wrong"]
    assert frame["seconds.kernel"][32] > 0
    assert cldyno.run(**saxpy, samples=1).local_size == (32,)


def test_a_workload_takes_positional_values_and_lists():
    report = cldyno.compare("triad", [64, 128], device=["cpu", "openmp"], samples=1)
    assert {(r.variables.n, r.device.type, r.status) for r in report} == {
        (n, device, "ok") for n in (64, 128) for device in ("cpu", "openmp")
    }
    assert "triad" in str(report)
    assert "srcdoc=" in report._repr_html_() and "<svg" in report.html
    assert pickle.loads(pickle.dumps(report)).to_dicts() == report.to_dicts()


def test_a_sequence_has_a_size_for_each_entry():
    Path("value.h").write_text("#define VALUE 3")
    source = """
    #include "value.h"
    kernel void fill(global int* y) { y[get_global_id(0)] = VALUE; }
    kernel void twice(global int* y) { y[get_global_id(0)] *= 2; }
    """
    result = cldyno.run(
        source=source, args={"y": "zeros:4"}, entry=["fill", "twice"], global_size=[(4,), (2,)]
    )
    assert result.outputs["y"].tolist() == [6, 6, 3, 3]


def test_ids_are_stable_and_reports_compare(saxpy):
    old, new = (cldyno.run(**saxpy, samples=3, strict=True) for _ in range(2))
    assert old.id == new.id
    assert old.report.exit_status == 8
    assert len(cldyno.report(old, new).changes) == 1


def test_notes_are_printed_unless_quiet(saxpy, capsys):
    del saxpy["args"]["x"]
    cldyno.run(**saxpy, samples=1, progress=True, checker=lambda outputs: time.sleep(0.5))
    printed = capsys.readouterr().err
    assert "note: x is not bound" in printed and re.search(r"\r\d+ s  saxpy", printed)
    result = cldyno.run(**saxpy, samples=1, quiet=True)
    assert capsys.readouterr().err == ""
    assert any("x is not bound" in notice for notice in result.report.notices)


def test_devices_and_other_commands():
    assert {"cpu", "openmp"} <= {device.type for device in cldyno.devices()}
    last = cldyno.devices()[-1]
    assert cldyno.run("triad", 8, device=last, samples=1).device.name == last.name
    assert "iso3dfd" in str(cldyno.command("list", names=True)).split()
    with pytest.raises(cldyno.Error, match="use compile"):
        cldyno.command("compyle")


def test_check_finds_a_race():
    if not os.environ.get("CI") and not Path("/usr/bin/clang").exists():
        pytest.skip("clang is not installed")
    source = "kernel void k(global int* y) {\n  y[0] += get_global_id(0);\n}"
    fault = cldyno.check(source=source, global_size=4).check.faults[0]
    assert (fault.kind, fault.line) == ("data-race", 2)


def test_analyze_counts(saxpy):
    assert cldyno.analyze(**saxpy, samples=1).analysis.counts.flops == 2 * 256


def test_record_leaves_the_application_its_status(capfd):
    denoise = Path(program_path()).with_name("denoise")
    report = cldyno.record(["sh", "-c", f"'{denoise}' && echo done; exit 2"])
    assert report.exit_status == 2
    assert "done" in capfd.readouterr().out
    assert "stretch" in [row["name"] for row in report.to_dicts()]
    assert "stretch" in str(report)


def test_the_command_is_the_program():
    output = subprocess.check_output([sys.executable, "-m", "cldyno", "--version"], text=True)
    assert output.startswith("cldyno 0.")


def test_a_missing_program_is_named(monkeypatch):
    monkeypatch.setenv("CLDYNO_PROGRAM", "missing")
    with pytest.raises(cldyno.Error, match="no program at missing"):
        cldyno.devices()


def test_an_empty_text_is_a_value_of_a_sweep():
    report = cldyno.compare(
        "acosh", args={"n": 64}, kernel="float", device="cpu", samples=1, build_options=["", "-w"]
    )
    assert [result.build_options for result in report] == ["", "-w"]


def test_args_must_be_named():
    with pytest.raises(cldyno.Error, match="args"):
        cldyno.run("vecadd", args=np.zeros(4))
