"""What a type checker knows of `Client`. `make lint` checks this file, and nothing runs it.

An ignore comment that is not needed is an error, so each one shows that a mistake is caught.
"""

from typing import assert_type

from treadle import Client


def use(client: Client) -> None:
    assert_type(client.claim("T-1", touches=["src"], key="k")["task"]["title"], str)
    assert_type(client.task_add("Title", allow_secrets=True)["id"], str)
    client.task_add("Title", priority="high")  # type: ignore[call-overload]
    client.whoami()["hadnle"]  # type: ignore[misc]
