"""From affine formulas and a `coordinates` block to formulas that invert nothing. Start at `formulas.py`."""
