"""The analyst and the coder: jobs that one agent does alone, on a repository pinned to one commit."""
