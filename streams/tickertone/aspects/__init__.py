"""Aspect sentiment: what a text says about each company, market and measure."""
