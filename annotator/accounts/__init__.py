"""Researchers' accounts. Annotators have none."""
