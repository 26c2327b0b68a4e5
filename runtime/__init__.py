"""Fixed-width C that every generated folder carries."""
