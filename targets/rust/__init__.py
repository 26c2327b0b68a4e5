"""Safe Rust."""
