"""Films of the engaged stretches."""
