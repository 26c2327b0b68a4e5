"""The formula as a single-assignment graph of field operations, and the passes over it."""
