"""Which exchange a ticker trades on, and when that exchange opens and closes."""

from tickertone.calendars.exchanges import ROUND_THE_CLOCK, exchange_of, time_zone
from tickertone.calendars.hours import trading_days, trading_hours

__all__ = ["ROUND_THE_CLOCK", "exchange_of", "time_zone", "trading_days", "trading_hours"]
