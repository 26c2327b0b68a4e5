"""The plan of a curve's library: from a curve file to the kernels, constants and C of its scalar multiplications."""
