"""x86-64 with vector kernels for the steps of loops."""
