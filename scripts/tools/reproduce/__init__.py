"""Rebuilding the two papers' result tables."""
