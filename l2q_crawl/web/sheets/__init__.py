"""Sheets that visitors bring: reading them, and filling them in a process of their own."""
