"""The MCP interface: operations as tools, over stdio or streamable HTTP."""
