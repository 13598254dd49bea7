"""The review: stages, agents, engines, policy, journal, store and reports."""
