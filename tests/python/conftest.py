"""Runs each test in an empty folder, on the program of the build, with nothing stored."""

import os
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
SAXPY = """
kernel void saxpy(global const float* x, global float* y, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLDYNO_PROGRAM", os.environ.get("CLDYNO_PROGRAM", f"{ROOT}/build/cldyno"))
    monkeypatch.setenv("POCL_CACHE_DIR", f"{ROOT}/build/pocl-cache")
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}/python", prepend=":")
    for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture
def arrays():
    return np.random.default_rng(1).random((2, 256), dtype=np.float32)


@pytest.fixture
def saxpy(arrays):
    """The keywords of a call that runs a right kernel."""
    x, y = arrays
    return {"source": SAXPY, "args": {"x": x, "y": y, "a": 2.0}, "global_size": x.size}
