"""From syntax to scheduled, allocated word operations. Knows no instruction set."""
