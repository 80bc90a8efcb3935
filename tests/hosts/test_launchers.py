"""Finding a host's process past Python, which may be a launcher or run the host itself."""

import subprocess
import sys

import pytest

FIND = "from treadle.hosts import HOSTS; print(bool(HOSTS['gemini'].parent_process()))"


@pytest.mark.parametrize(("script", "is_host"), [("gemini.py", True), ("gemini/run.py", False)])
def test_a_python_script_with_the_hosts_name_is_the_host(blank, script, is_host):
    text = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {FIND!r}])"
    command = [sys.executable, blank.write(script, text)]
    assert subprocess.check_output(command, text=True) == f"{is_host}\n"
