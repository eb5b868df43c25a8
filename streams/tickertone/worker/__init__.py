"""The stream's entry point: a Faust agent that takes raw records from Kafka to the database."""

from tickertone.worker.run import run_worker

__all__ = ["run_worker"]
