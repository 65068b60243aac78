"""Coders: annotators whom a study knows by name, and who are given their work."""
