"""Does sentiment say anything about prices? Pure functions of the `sentiment_prices` relation."""

from tickertone.market.correlation import lead_lag

__all__ = ["lead_lag"]
