"""A short run of the fuzzer. It has a process of its own, since it caps that one's memory."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        ("table", 600),
        ("document", 300),
        ("lesson", 100),
        ("formula", 1000),
        ("condition", 1000),
        ("exercise", 100),
        ("array", 600),
        ("query", 100),
        ("typed", 60),
        ("answer", 500),
        ("words", 100),
    ],
)
def test_a_damaged_file_opens_or_is_refused(kind, cases):
    command = [sys.executable, "-m", "tests.stress.fuzz", kind, "0", str(cases)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert 0 < counts["opened"] < cases and not counts["failed"]
    assert counts["refused at once"] < 0.75 * cases, "the damage is too deep to test much"
