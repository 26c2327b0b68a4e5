"""Syntax to meaning: curve models, constants, coordinate systems and formulas, each with its graphs."""
