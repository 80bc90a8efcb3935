"""Tests that the benchmark of evidence tells a held run from one that merges."""

import pytest

from support import bench, evidence

pytestmark = pytest.mark.slow
TEST = "tests/test_total.py"


def test_weakenings_and_history_are_counted(local, tmp_path):
    for path, text in evidence.FILES.items():
        local.write(path, text)
    local.commit()
    local.write(TEST, evidence.FILES[TEST] + "    assert cart.total(0, 0) == 0\n")
    local.commit()
    local.git("rm", "--quiet", "tests/test_other.py")
    local.commit()
    (tmp_path / "projects.toml").write_text(
        f'[shop]\ncheck = "{evidence.PYTEST}"\ncommits = "HEAD~2..HEAD"\n'
        'runner = "pytest"\nsource = "cart.py"\n'
    )
    cases = ("--cases", "py:empty_body", "[0-9a-f]")
    output = bench.run("evidence.py", tmp_path, *cases, "--stores", "fresh")
    assert "py:empty_body shop held (fails)" in " ".join(output.split())
    assert "1 ways proven" in output
    assert "held, of those that lose an expectation: 1 of 1" in output
    assert "held, of the others: 0 of 1" in output
