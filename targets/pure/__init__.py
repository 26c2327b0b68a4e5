"""What the targets share whose whole output is in another language than C: Rust and Go."""
