"""Sums of several products, for public scalars."""
