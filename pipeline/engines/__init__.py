"""Engines answer typed tasks. Stages ask what an engine can do, never which one it is."""
