claude mcp add --scope user prgate -- /path/to/prgate/.venv/bin/prgate serve
