"""Filling a sheet: which moves its rows make, and how their pages become cells."""
