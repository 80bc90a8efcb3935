"""Treadle: one task board, real claims and an edit guard for coding agents.

`Client`, and the `TreadleError` that it raises, are the whole public Python API.
"""

# Every hook imports this module, so it imports everything lazily. For the same reason, modules
# that hooks load define TYPE_CHECKING themselves instead of importing `typing`.
TYPE_CHECKING = False

__all__ = ["Client", "TreadleError"]

if TYPE_CHECKING:
    from treadle.client import Client
    from treadle.errors import TreadleError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'treadle' has no attribute {name!r}")
        from treadle import client

        return getattr(client, name)
