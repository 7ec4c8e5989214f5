"""The capabilities as MCP tools, over streamable HTTP."""
