"""Recruiting people, reviewing their work and paying them."""
