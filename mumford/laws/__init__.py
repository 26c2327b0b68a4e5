"""The commands that read formulas and build nothing: check, count, list and import-efd."""
