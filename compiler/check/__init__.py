"""Checking formulas against the reference group law, and explaining the ones that are wrong."""
