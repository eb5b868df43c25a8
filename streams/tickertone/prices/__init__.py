"""Daily prices, from files or from Yahoo."""
