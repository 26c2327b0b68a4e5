"""`python -m mumford` is the `mumford` command."""

from mumford.cli import main

main()
