"""Annotators, what they are handed, and what they mark."""
