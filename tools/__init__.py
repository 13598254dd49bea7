"""Read-only access to code: GitHub, local git and patches."""
