"""Text to syntax: formula files, curve files and their diagnostics."""
