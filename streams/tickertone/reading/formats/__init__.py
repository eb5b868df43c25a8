"""One small adapter for each format of record."""
