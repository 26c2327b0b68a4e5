"""One module per command. Each parses its options, calls the Python API and prints."""
