"""Reading articles from the files that a user names."""
