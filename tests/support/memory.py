"""Shortcuts for writing to memory and reading its results."""


def write(client, summary, text="As agreed.", type="note", **fields):
    """Write an entry, and return its ref."""
    return client.memory_write(text, type=type, summary=summary, **fields)["ref"]


def refs(page):
    return [item["ref"] for item in page["items"]]


def recalled(client, query, **options):
    return refs(client.memory_recall(query, **options))
