"""x86-64, with and without BMI2 and ADX."""
