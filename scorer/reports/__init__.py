"""Results, laid out for people to read."""
