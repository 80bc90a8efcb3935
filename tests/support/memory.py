"""Short ways to write to memory and to read its answers."""


def write(client, summary, text="As agreed.", type="note", **fields):
    """The new entry's ref."""
    return client.memory_write(text, type=type, summary=summary, **fields)["ref"]


def refs(page):
    return [item["ref"] for item in page["items"]]


def recalled(client, query, **options):
    return refs(client.memory_recall(query, **options))
