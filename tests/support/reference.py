from generate_reference import commands

__all__ = ["commands"]
