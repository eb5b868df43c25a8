"""Break workers, Postgres and Kafka while posts flow, then compare with a clean replay."""
