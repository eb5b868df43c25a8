from tickertone.pipeline.scoring import tagged

__all__ = ["tagged"]
