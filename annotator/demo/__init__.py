"""Simulated walks, a simulated crowd, and the study that shows them."""
