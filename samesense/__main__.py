"""`python -m samesense` is the `samesense` command."""

from scorer.cli import main

if __name__ == "__main__":
    main()
