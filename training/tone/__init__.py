"""Rebuilds the `tone` scorer's weights."""
