"""The agent CLIs, run headless as the lanes of a run. Hooks never import this package."""

from collections.abc import Mapping

from treadle.hosts.headless.base import HeadlessHost
from treadle.hosts.headless.claude import HeadlessClaude
from treadle.hosts.headless.codex import HeadlessCodex
from treadle.hosts.headless.gemini import HeadlessGemini
from treadle.hosts.headless.opencode import HeadlessOpenCode
from treadle.hosts.headless.pi import HeadlessPi

LANES: Mapping[str, HeadlessHost] = {
    lane.name: lane
    for lane in (
        HeadlessClaude(),
        HeadlessCodex(),
        HeadlessGemini(),
        HeadlessOpenCode(),
        HeadlessPi(),
    )
}
