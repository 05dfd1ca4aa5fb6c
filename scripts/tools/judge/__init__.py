"""Tuning the judge: what it learns from, the training itself, and its figures."""
