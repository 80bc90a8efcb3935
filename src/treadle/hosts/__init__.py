"""One adapter for each agent CLI that Treadle knows."""

from treadle.hosts.base import Host
from treadle.hosts.claude import Claude
from treadle.hosts.codex import Codex

HOSTS: dict[str, Host] = {host.name: host for host in (Claude(), Codex())}
