"""Training and measuring the shipped aligners."""
