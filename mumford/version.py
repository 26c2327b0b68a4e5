"""The release number, which generated files are stamped with."""

VERSION = "0.5.0"
