"""Scorers: one batch interface, from lexicons to language models."""
