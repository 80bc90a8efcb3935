"""The HTTP interface: the dashboard, the API, MCP, and requests forwarded by clients."""
