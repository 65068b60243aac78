"""How far people agree: with each other, with their consensus, and with a reference."""
