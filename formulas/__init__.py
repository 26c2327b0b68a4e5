"""The shipped formula library and curve files."""
