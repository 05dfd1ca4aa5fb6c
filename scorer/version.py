"""The version of samesense. pyproject.toml reads it from here."""

VERSION = "0.1.0"
