"""Confirming and correcting matches, one pair at a time."""
