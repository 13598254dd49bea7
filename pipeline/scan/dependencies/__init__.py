"""Dependency changes, read from manifests, lock files and GitHub's dependency graph."""
