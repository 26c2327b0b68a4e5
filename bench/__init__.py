"""`make demo`, `make bench` and `make papers`. docs/performance.md describes the method."""
