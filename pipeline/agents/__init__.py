"""The agents: each is a prompt file, an answer schema and a few numbers."""
