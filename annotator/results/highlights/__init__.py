"""Films of the marked stretches."""
