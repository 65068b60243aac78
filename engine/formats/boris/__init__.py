"""BORIS: its projects, and its aggregated and tabular events."""
