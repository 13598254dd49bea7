"""A review or its trace, rendered for people and for other tools."""
