"""Distilling the table of word vectors that `fast` reads."""
