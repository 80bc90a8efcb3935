"""The plugins and reporters that are copied into a check's temporary folder and run by its runners.

Each reads `request.json` beside it, and appends JSON lines to a `.jsonl` file there, one file for
each start of a runner. `records.py` describes the lines.
"""
