"""Slow and obvious group laws, against which formulas and generated code are checked."""
