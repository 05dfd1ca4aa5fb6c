"""What builds the shipped files and measures them. None of it is installed."""
