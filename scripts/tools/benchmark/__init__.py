"""The measurements of docs/results. Each part yields Markdown."""
