"""A handler for each kind of change. Every module here is found by itself."""
