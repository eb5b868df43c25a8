"""Alerts: raised once per bucket and direction, then delivered at least once."""

from tickertone.alerts.job import alert_jobs

__all__ = ["alert_jobs"]
