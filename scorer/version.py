"""The version of samesense. pyproject.toml reads it from here."""

VERSION = "0.3.0"
