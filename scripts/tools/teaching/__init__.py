"""Pairs that no person has labelled, made for `precise` to label and `default` to learn from."""
