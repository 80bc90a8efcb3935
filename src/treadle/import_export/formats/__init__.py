"""One reader for each tool's files. A reader knows that tool's rules, and nothing of a store."""
