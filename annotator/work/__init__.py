"""Annotators, the chunks handed to them, and the marks that they send back."""
