"""Matching rows on several columns, at a cut that is chosen from the data."""
