"""Pairs made for the shipped models to learn from: graded by construction, or by `precise`."""
