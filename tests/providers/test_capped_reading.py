"""Runaway and mutated files give lines or a message, within caps on time and memory."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
@pytest.mark.parametrize("case", ["runaway", "workbook", "html", "json", "retrosheet"])
def test_input_is_answered_or_refused(case):
    script = Path(__file__).with_name("capped_reading.py")
    process = subprocess.run(
        [sys.executable, script, case, "0", "24"], capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stdout[-500:] + process.stderr
    assert len(process.stdout.splitlines()) == 24
