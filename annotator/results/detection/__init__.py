"""Trained models, their predictions and their evaluation."""
