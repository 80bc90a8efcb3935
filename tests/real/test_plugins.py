"""The scripts that OpenCode and pi load, when Treadle is not there to answer."""

import pytest
from real.agents import OpenCode, Pi, started


@pytest.mark.parametrize(("host", "failure"), [(OpenCode, "gone"), (Pi, "gone"), (Pi, "stuck")])
def test_the_agent_keeps_working_without_treadle(machine, installed, host, failure):
    program = machine.home / "treadle"
    program.symlink_to(installed / "treadle")
    assert machine.run(program, "connect", host.name, "--apply").status == 0
    program.unlink()
    if failure == "stuck":
        program.write_text("#!/bin/sh\nexec sleep 600\n")
        program.chmod(0o755)
        machine.env["TREADLE_HOOK_TIMEOUT_MS"] = "1"

    (agent,) = started(host(machine))
    assert agent.heard.strip('"') == agent.prompt
    assert "Treadle" not in agent.append("src/cart.py", "two")
    assert (machine.repo / "src/cart.py").read_text() == "one\ntwo\n"
    agent.finish()
    assert "sleep" not in [process.name() for process in machine.namespace.processes()]
