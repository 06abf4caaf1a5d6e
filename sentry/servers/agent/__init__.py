"""The MCP server: sol-sentry as tools for a coding agent."""
