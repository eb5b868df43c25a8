"""Per-ticker sentiment from tweets and news."""
