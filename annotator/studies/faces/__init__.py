"""Blurring faces: the choice, the search, and the owner's review of what it found."""
