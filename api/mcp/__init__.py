"""An MCP server through which other agents add todos and read their results."""
