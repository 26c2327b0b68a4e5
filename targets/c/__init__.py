"""Portable C99, on words of 64 or 32 bits."""
