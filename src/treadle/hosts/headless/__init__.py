"""The agent CLIs, run headless as the lanes of a run. Hooks never import this package."""

from collections.abc import Mapping

from treadle.hosts.headless.base import Headless
from treadle.hosts.headless.claude import Claude
from treadle.hosts.headless.codex import Codex
from treadle.hosts.headless.gemini import Gemini
from treadle.hosts.headless.opencode import OpenCode
from treadle.hosts.headless.pi import Pi

LANES: Mapping[str, Headless] = {
    lane.name: lane for lane in (Claude(), Codex(), Gemini(), OpenCode(), Pi())
}
