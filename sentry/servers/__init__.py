"""The ways in that keep running: the language server, the MCP server and `watch`."""
