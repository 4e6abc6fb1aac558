"""A module a feature. Its `pages` render what its `api` returns."""
