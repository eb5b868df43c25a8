"""Records to rows: the pure pipeline joined to a database. Every entry point goes through here."""

from tickertone.ingest.ingest import Ingest
from tickertone.pipeline.summary import Summary

__all__ = ["Ingest", "Summary"]
