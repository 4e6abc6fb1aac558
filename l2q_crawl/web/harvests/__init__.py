"""Harvests that visitors order: each runs in its own process, and reports to the store."""
