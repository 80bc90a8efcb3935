"""The entry point of `treadle`. Hooks take a fast path that loads no third-party code."""

import gc
import sys


def main() -> None:
    """Dispatch to the hook's fast path or to the click application."""
    gc.disable()  # most commands end within milliseconds; long-lived commands turn it back on
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from treadle import hook

        hook.main(arguments[1:])
    else:
        from treadle.cli import app

        app.main(arguments)


if __name__ == "__main__":
    main()
