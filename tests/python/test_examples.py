"""Runs the examples of docs/python.md, as one file under pytest."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"


def test_the_examples_run():
    blocks = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE)
    Path("test_page.py").write_text("\n".join(blocks))
    done = subprocess.run([sys.executable, "-m", "pytest", "-qs"], capture_output=True, text=True)
    assert "4 passed" in done.stdout, done.stdout
    assert done.stdout.startswith("ok ")
    assert "{'TILE': " in done.stdout
