"""What every assembly target shares: allocation, the layout of a file, and the hints for the prover."""
