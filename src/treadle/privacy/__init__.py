"""The privacy boundary: credentials stay out of shared text, and so do this machine's paths."""

from treadle.privacy import absolute, findings, rules


def outgoing(text: str) -> str:
    """Text fit for a hook to inject. Our own rules only: a hook has no time for the library."""
    return absolute.withhold(findings.mask(text, findings.search(text, rules.find)))
