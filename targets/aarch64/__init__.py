"""AArch64, for ELF and Mach-O."""
