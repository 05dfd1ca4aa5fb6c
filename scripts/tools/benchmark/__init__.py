"""The measurements of docs/benchmark.md. Each part yields Markdown."""
