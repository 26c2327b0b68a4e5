"""Trading products for squares and additions, and back. `schedules` is the way in."""
