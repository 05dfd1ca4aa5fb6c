"""Matching the words of one text with the words of another."""
