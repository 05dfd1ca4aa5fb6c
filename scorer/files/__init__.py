"""Users' tables: reading pairs and labels from them, and writing results beside their columns."""
