"""Consensus, corrections, agreement and the quality of annotators."""
