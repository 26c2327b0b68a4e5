"""Compiles a built folder with a C compiler and calls it: in this process, or through a program."""

from mumford.native.calls import Call, Native
from mumford.native.driver import Driver
from mumford.native.toolchain import Toolchain

__all__ = ["Call", "Driver", "Native", "Toolchain"]
