"""Reading from a test runner's output whether it ran any tests."""

import re

_NONE_RAN = (
    r"(?m)^Ran 0 tests|^Ran (\d+) tests? in .*\n\nOK \(skipped=\1\)"  # unittest
    r"|no tests ran in |^=* ?\d+ (skipped|deselected)\b.* in \d"  # pytest
    r"|^running 0 tests|^test result: ok\. 0 passed"  # Cargo
    r"|\[no test files\]|\[no tests to run\]"  # Go
    r"|No tests? (files )?found|[#ℹ] pass 0$|\b0 passing"  # Jest, Vitest, node --test, Mocha
    r"|No projects matched|None of the selected packages"  # pnpm
    r"|^make: (Nothing to be done for|.* is up to date)"
)
_SOME_RAN = (
    r"(?m)^Ran ([1-9]\d*) tests? in .*\n\n(?!OK \(skipped=\1\))"
    r"|\b[1-9]\d* pass(ed|ing)\b|[#ℹ] pass [1-9]|^ok\s+\S+\s+\S+(?!.*no tests to run)(\s|$)"
)


def ran_no_tests(output: str) -> bool:
    """Return whether a runner reports no tests, and none reports any.

    An unknown runner is assumed to have run some.
    """
    return bool(re.search(_NONE_RAN, output)) and not re.search(_SOME_RAN, output)


def has_failing_tests(output: str) -> bool:
    """Return whether tests ran and failed, so that another command would not help."""
    return bool(
        re.search(r"(?m)\b[1-9]\d* fail(ed|ing)\b|^FAILED \(failures=|[#ℹ] fail [1-9]", output)
    )
