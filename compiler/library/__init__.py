"""The plan of a generated library: its parts, and which of them a build needs."""
