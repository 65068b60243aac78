"""A study's videos, from upload to deletion."""
