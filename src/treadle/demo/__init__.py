"""`treadle demo`: scripted agents that use the real CLI, MCP server and hooks."""
