"""The types of values: how each is found in a page, and when two are the same."""
