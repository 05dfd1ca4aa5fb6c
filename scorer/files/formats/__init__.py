"""A module for each format that tables are saved in."""
