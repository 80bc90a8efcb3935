"""The operations behind the `fabric` toolset."""
