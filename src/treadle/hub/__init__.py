"""The HTTP door: the dashboard, the API, MCP, and the requests that teams' machines forward."""
