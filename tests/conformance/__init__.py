"""Outside clients against the server: `python -m tests.conformance`."""
