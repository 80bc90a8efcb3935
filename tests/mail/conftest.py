import pytest


@pytest.fixture
def billing(local):
    """The folder of a second project in the same store."""
    folder = local.make_repo("billing")
    local.client(folder=folder).init()
    return folder


@pytest.fixture
def member(local):
    """A plain handle that has joined its project."""

    def join(handle, folder=None):
        client = local.client(handle, folder)
        client.whoami()
        return client

    return join
