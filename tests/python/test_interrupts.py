"""Nothing is left running when Python is interrupted or killed."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

SCRIPT = """
import cldyno
source = "kernel void spin(volatile global int* y) { while (y[0] == 0); }"
try:
    cldyno.run(source=source, args={"y": "zeros:1"}, global_size=1, device="cpu", timeout=600)
except KeyboardInterrupt:
    print("interrupted")
"""


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == folder and (
                process / "exe"
            ).resolve().name == "cldyno":
                found.append(process)
    return found


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_is_left(tmp_path, number):
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        started = wait_for(lambda: len(processes_in(tmp_path)) >= 2)
        python.send_signal(number)
        output = python.communicate()[0]
    assert started
    if number == signal.SIGINT:
        assert (output, processes_in(tmp_path)) == ("interrupted\n", [])
    assert wait_for(lambda: not processes_in(tmp_path))
