"""Logistic regressions that users train on their own labels."""
