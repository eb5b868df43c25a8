"""A generated market of fictional companies, for trying the product without data."""
