"""Which exchange a ticker trades on, and when that exchange closes."""

from tickertone.calendars.closes import trading_days
from tickertone.calendars.exchanges import ROUND_THE_CLOCK, exchange_of, time_zone

__all__ = ["ROUND_THE_CLOCK", "exchange_of", "time_zone", "trading_days"]
